import type { Command } from 'commander';
import type { Pruned } from '../../maintenance/index.js';
// Past report's index, which would load the templates for every command.
import { counted } from '../../report/text.js';
import { printable } from '../failure.js';
import { type CommonOptions, withCommonOptions } from '../options.js';
import { print, printJson } from '../output.js';
import { inWorkspace } from '../session.js';

const loadData = () => import('../../maintenance/index.js');

async function backup(destination: string, { dataDir, format }: CommonOptions): Promise<void> {
  const made = await (await loadData()).backUpData(dataDir, destination);
  if (format === 'json') return printJson(made);
  print(printable(`Wrote and checked ${made.file} (${(made.bytes / 2 ** 20).toFixed(1)} MB).`));
}

async function restore(file: string, { dataDir, format }: CommonOptions): Promise<void> {
  const restored = await (await loadData()).restoreData(dataDir, file);
  const { previous } = restored;
  if (format === 'json') return printJson({ ...restored, previous: previous ?? null });
  print(printable(`Restored ${restored.file}.${previous ? ` The database that it replaced is now ${previous}.` : ''}`));
}

function prunedText({ rows, packages, mirrors }: Pruned, dryRun: boolean): string {
  const lines = [
    ...Object.entries(rows).map(([table, count]) => count > 0 && `${counted(count, 'row')} of ${table}`),
    packages > 0 && counted(packages, 'cached download'),
    mirrors.removed.length > 0 && counted(mirrors.removed.length, 'mirror'),
    mirrors.pullRequests > 0 && counted(mirrors.pullRequests, 'mirrored pull request'),
  ].filter((line) => line !== false);
  if (lines.length === 0) return 'Nothing is old enough to remove.';
  return [dryRun ? 'Would remove:' : 'Removed:', ...lines].join('\n  ');
}

async function prune(options: CommonOptions & { readonly dryRun?: boolean }): Promise<void> {
  const { dryRun = false } = options;
  const data = await loadData();
  const retention = data.readRetention();
  data.existingDataDir(options.dataDir);
  const pruned = await inWorkspace(options, (workspace) => data.prune(workspace, retention, { dryRun }));
  if (options.format === 'json') return printJson({ dryRun, ...pruned });
  print(prunedText(pruned, dryRun));
}

export function addDataCommands(program: Command): void {
  const add = (name: string) => withCommonOptions(program.command(name), ['terminal', 'json']);
  add('backup')
    .summary('copy the database, while it is in use')
    .description('Write a checked copy of the database as it is at one moment. The server can keep running.')
    .argument('<destination>', 'a new file, or a folder in which to make one')
    .action(backup);
  add('restore')
    .summary("put a backup in the database's place")
    .description("Check a backup, and put it in the database's place. Stop the server first. The old database is kept.")
    .argument('<file>', 'what `callisto backup` wrote')
    .action(restore);
  add('prune')
    .summary('remove what has outlived its retention')
    .description('Remove what has outlived its retention, as the server does by itself.')
    .option('--dry-run', 'count, and remove nothing')
    .addHelpText(
      'after',
      `
Environment, each a number of days or "forever":
  CALLISTO_KEEP_JOBS_DAYS, CALLISTO_KEEP_RUNS_DAYS, CALLISTO_KEEP_REPORTS_DAYS,
  CALLISTO_KEEP_PACKAGES_DAYS, CALLISTO_KEEP_MIRRORS_DAYS`,
    )
    .action(prune);
}
