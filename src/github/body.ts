import type { IncomingMessage } from 'node:http';

/** GitHub sends no larger payload. */
const MAX_BYTES = 25 * 1024 * 1024;

/** Absent when too large. A signature can be checked only after reading, so anyone can make us read this much. */
export async function readBody(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  // The rest is read and dropped, as a client that is still sending would not hear the refusal.
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_BYTES) chunks.push(chunk);
  }
  return size <= MAX_BYTES ? Buffer.concat(chunks).toString() : undefined;
}
