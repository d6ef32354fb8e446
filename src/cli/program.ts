import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { addAsk } from './commands/ask.js';
import { addDemo } from './commands/demo.js';
import { addImpact } from './commands/impact.js';
import { addIngest } from './commands/ingest.js';
import { addIndex } from './commands/index.js';
import { addLineage } from './commands/lineage.js';
import { addMcp } from './commands/mcp.js';
import { addUi } from './commands/ui.js';
import { addVersions } from './commands/versions.js';
import { addSetup } from './commands/setup.js';
import { addSync } from './commands/sync.js';
import { addRuntime } from './commands/runtime.js';
import { printable } from './failure.js';
import { type CommonOptions, withCommonOptions } from './options.js';

function addServe(program: Command): void {
  const command = program
    .command('serve')
    .summary('run the GitHub App')
    .description('Run the GitHub App, which reports on every pull request.')
    .addHelpText(
      'after',
      `
Environment:
  APP_ID, PRIVATE_KEY, WEBHOOK_SECRET   the App's credentials (required)
  HOST, PORT                            where to listen
  CALLISTO_INGEST_TOKEN                 the bearer token for OpenLineage events and dbt artifacts
  GHE_HOST, GHE_PROTOCOL                for GitHub Enterprise Server`,
    );
  withCommonOptions(command, ['terminal', 'json']).action(async (options: CommonOptions) => {
    const { serve } = await import('./commands/serve.js');
    await serve(options);
  });
}

export function createProgram(): Command {
  const manifest = readFileSync(new URL('../../package.json', import.meta.url), 'utf8');
  const { version, description } = JSON.parse(manifest) as { version: string; description: string };
  const program = new Command('callisto')
    .description(`${description}.`)
    .version(version)
    .exitOverride()
    .configureOutput({
      // Commander puts its suggestion on a line of its own, which would hide the cause from the last line.
      outputError: (message, write) => write(`${printable(message.trim().replaceAll('\n', ' '))}\n`),
    })
    .addHelpText(
      'after',
      `
Examples:
  callisto demo             see a report on an example project
  callisto impact           what your branch would change, uncommitted edits included
  callisto lineage orders   where each column of a model comes from

Exit status: 0 done, 1 --fail-on was reached, 2 bad usage or input, 3 internal error.`,
    )
    .addHelpText('afterAll', ({ error }) => (error ? '\nerror: name one of the commands above.' : ''));
  for (const add of [
    addImpact,
    addLineage,
    addAsk,
    addIndex,
    addVersions,
    addRuntime,
    addIngest,
    addSync,
    addSetup,
    addUi,
    addDemo,
    addMcp,
    addServe,
  ])
    add(program);
  return program;
}
