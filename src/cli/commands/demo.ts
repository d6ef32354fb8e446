import type { Command } from 'commander';
import { type CommonOptions, withCommonOptions } from '../options.js';
import { printImpact } from '../output.js';
import { inSession } from '../session.js';

async function demo(options: CommonOptions): Promise<void> {
  await printImpact(await inSession(options, ({ app, analyser }) => app.demoImpact({ analyser })), options.format);
}

export function addDemo(program: Command): void {
  const command = program
    .command('demo')
    .summary('print the report for an example change')
    .description('Review a change to the bundled example project. It needs no account or network.');
  withCommonOptions(command, ['terminal', 'markdown', 'json']).action(demo);
}
