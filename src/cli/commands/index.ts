import type { Command } from 'commander';
import type { IndexProgress } from '../../history/index.js';
import { isoDay } from '../../runtime/iso.js';
import { branchOption, parseCount, type ProjectOptions, withProjectOptions } from '../options.js';
import { print, printJson, wantsColour, warn } from '../output.js';
import { progressLine } from '../progress.js';
import { inWorkspace } from '../session.js';
import { commitJson } from '../versions-json.js';

interface IndexFlags extends ProjectOptions {
  readonly branch?: string;
  readonly limit?: number;
  readonly rebuild?: boolean;
}

/** How often a log, which cannot redraw a line, hears of a long run. */
const LOG_INTERVAL_MS = 10_000;

function progressOfCommits() {
  const line = progressLine(process.stderr);
  let loggedAt = performance.now();
  const update = ({ done, total, commit }: IndexProgress): void => {
    const stage = `indexing back to ${isoDay(commit.time)}: commit`;
    line.update({ side: 'head', stage, done: done + 1, total });
    if (process.stderr.isTTY || performance.now() - loggedAt < LOG_INTERVAL_MS) return;
    loggedAt = performance.now();
    warn(`${stage} ${done + 1}/${total}`);
  };
  return { update, clear: line.clear };
}

async function index(options: IndexFlags): Promise<void> {
  const { limit = Infinity } = options;
  const { indexCheckout } = await import('../../history/index.js');
  const progress = progressOfCommits();
  const pace = { onProgress: progress.update, shouldPause: (indexed: number) => indexed >= limit };
  const result = await inWorkspace(options, (workspace) =>
    indexCheckout(workspace, { ...options, ...pace }).finally(progress.clear),
  );
  if (options.format === 'json') return printJson({ ...result, tip: result.tip && commitJson(result.tip) });
  const { renderIndexed } = await import('../../report/index.js');
  print(renderIndexed(result, { colour: wantsColour() }));
}

export function addIndex(program: Command): void {
  const command = program
    .command('index')
    .summary('record the versions of every model and column')
    .description(
      'Record the versions of every model and column along the default branch, newest first. Stop it whenever you like: the next run goes on from there.',
    )
    .addOption(branchOption())
    .option('--limit <commits>', 'stop after this many commits', parseCount)
    .option('--rebuild', 'drop what was indexed and start again')
    .addHelpText(
      'after',
      `
Examples:
  callisto index              the whole history, or what is new since the last run
  callisto index --limit 50   the newest 50 commits that are not indexed yet`,
    );
  withProjectOptions(command, ['terminal', 'json']).action(index);
}
