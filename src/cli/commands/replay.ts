import type { Command } from 'commander';
import {
  branchOption,
  type CommonOptions,
  configOption,
  parseCount,
  projectOption,
  withCommonOptions,
} from '../options.js';
import { print, printJson, wantsColour, warn } from '../output.js';
import { inWorkspace } from '../session.js';

interface ReplayOptions extends CommonOptions {
  readonly project?: string;
  readonly config?: string;
  readonly branch?: string;
  readonly last: number;
}

async function replay(options: ReplayOptions): Promise<void> {
  const { format } = options;
  const { replayChanges } = await import('../../setup/index.js');
  const { renderChange, renderSummary, replayJson } = await import('../replay-view.js');
  const result = await inWorkspace(options, (workspace) =>
    replayChanges(workspace, {
      ...options,
      onWarning: (message) => warn(`warning: ${message}`),
      onChange: format === 'json' ? undefined : (change) => print(`${renderChange(change, format, wantsColour())}\n`),
    }),
  );
  if (format === 'json') printJson(replayJson(result));
  else print(renderSummary(result, format));
}

export function addReplay(program: Command): void {
  const command = program
    .command('replay')
    .summary('preview the reports of the last merged changes')
    .description(
      'Print the report that each of the last merged changes would have had, newest first, by the settings on disk. Nothing is posted.',
    )
    .option('--last <changes>', 'how many changes to dbt to report on', parseCount, 5)
    .addOption(branchOption())
    .addOption(projectOption())
    .addOption(configOption());
  withCommonOptions(command, ['terminal', 'markdown', 'json']).action(replay);
}
