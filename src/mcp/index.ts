import { finished } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { openWorkspace } from '../project/workspace.js';
import { type Checkout, createServer } from './server.js';

/** Speaks MCP on standard input and output, until the input ends and the calls already received are answered. */
export async function serveMcp(checkout: Checkout, version: string): Promise<void> {
  const workspace = await openWorkspace({ dataDir: checkout.dataDir });
  try {
    const { server, idle } = createServer(workspace, checkout, version);
    await server.connect(new StdioServerTransport());
    await finished(process.stdin, { writable: false });
    // The last message may still be on its way to its handler.
    await setImmediate();
    await idle();
  } finally {
    await workspace.close();
  }
}
