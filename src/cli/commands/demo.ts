import { type Command, Option } from 'commander';
import { type BrowserOptions, withBrowserOptions } from '../browser.js';
import { printable } from '../failure.js';
import { type CommonOptions, withCommonOptions } from '../options.js';
import { print, printAnswer, printImpact, printJson, warn } from '../output.js';
import { browse } from './ui.js';

interface DemoOptions extends CommonOptions, BrowserOptions {
  readonly ask?: string;
  readonly web?: boolean;
}

const LABEL = 'Example data: the project, its runs and its readers are made up, and read as real ones would be.';

async function demo(options: DemoOptions, command: Command): Promise<void> {
  const { format, dataDir, ask, web } = options;
  if (!web && options.port !== undefined) command.error('error: --port is for the web app. Add --web.');
  const { askDemo, runDemo, serveDemo } = await import('../../demo/demo.js');
  if (web) {
    warn(LABEL);
    return serveDemo(dataDir, (example) => browse({ ...example, mode: 'example' }, options));
  }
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
    .option('--ask <question>', 'answer a question instead, such as "why did net_revenue drop on Monday?"')
    .addOption(new Option('--web', 'open the web app on the example instead').conflicts('ask'));
  withCommonOptions(withBrowserOptions(command), ['terminal', 'markdown', 'json']).action(demo);
}
