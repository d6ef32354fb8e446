import type { Command } from 'commander';
import { printable } from '../failure.js';
import { type CommonOptions, withCommonOptions } from '../options.js';
import { print, printAnswer, printImpact, printJson } from '../output.js';

const LABEL = 'Example data: the project, its runs and its readers are made up, and read as real ones would be.';

async function demo({ format, dataDir, ask }: CommonOptions & { readonly ask?: string }): Promise<void> {
  const { askDemo, runDemo } = await import('../../app/index.js');
  if (ask !== undefined) {
    await printAnswer(await askDemo(ask, dataDir), format);
    return format === 'json' ? undefined : print(`\n${LABEL}`);
  }
  const { impact, project } = await runDemo(dataDir);
  if (format === 'json') return printJson({ ...impact, example: { project } });
  await printImpact(impact, format);
  print(`\n${LABEL}`);
  if (project === undefined || format !== 'terminal') return;
  print(`The repository is kept in ${printable(project)}. There, try:`);
  print('  callisto runtime core.orders --data-dir ..');
}

export function addDemo(program: Command): void {
  const command = program
    .command('demo')
    .summary('print the report for an example change')
    .description(
      'Review a change to the bundled example estate, with no account or network. Give --data-dir a new folder to keep the example and ask more of it.',
    )
    .option('--ask <question>', 'answer a question instead, such as "why did net_revenue drop on Monday?"');
  withCommonOptions(command, ['terminal', 'markdown', 'json']).action(demo);
}
