import type { Command } from 'commander';
import { type CommonOptions, withCommonOptions } from '../options.js';
import { print, printJson, wantsColour } from '../output.js';
import { versionJson } from '../versions-json.js';

interface VersionsOptions extends CommonOptions {
  readonly project?: string;
}

async function list(name: string, options: VersionsOptions): Promise<void> {
  const { listVersions } = await import('../../history/versions.js');
  const { withHistory } = await import('../../history/index.js');
  const found = await withHistory(options, (store, history) => listVersions(store, history, name));
  if (options.format === 'json') return printJson({ ...found, versions: found.versions.map(versionJson) });
  const { renderVersions } = await import('../../report/index.js');
  print(renderVersions(found, { colour: wantsColour() }));
}

async function compare(name: string, points: [string, string | undefined], options: VersionsOptions): Promise<void> {
  const { compareVersions } = await import('../../history/versions.js');
  const { withHistory } = await import('../../history/index.js');
  const { renderVersionDiff, sqlDiffs } = await import('../../report/index.js');
  const found = await withHistory(options, (store, history) => compareVersions(store, history, name, points));
  if (options.format !== 'json') return print(renderVersionDiff(found, { colour: wantsColour() }));
  const diffs = sqlDiffs(found);
  printJson({
    ...found,
    from: versionJson(found.from),
    to: versionJson(found.to),
    versions: found.versions.map(versionJson),
    sql: found.sql.map((query, index) => ({ ...query, ...diffs[index] })),
  });
}

export function addVersions(program: Command): void {
  const command = program
    .command('versions')
    .summary("list or compare a model's or a column's versions")
    .description('List the versions that `callisto index` recorded for a model or column, or compare two of them.')
    .argument('<name>', 'a name, dbt id, relation or model.column')
    .argument('[from]', 'a version label, day, time or commit')
    .argument('[to]', 'another (default: the newest version)')
    .option('--project <dir>', 'the project that was indexed (default: the current one)')
    .addHelpText(
      'after',
      `
Examples:
  callisto versions orders                     every job version
  callisto versions orders.amount              one column's versions
  callisto versions orders V0045 V0046         the edits and the SQL diff
  callisto versions orders.amount 2026-03-09   what has changed since that day`,
    );
  withCommonOptions(command, ['terminal', 'json']).action(
    (name: string, from: string | undefined, to: string | undefined, options: VersionsOptions) =>
      from === undefined ? list(name, options) : compare(name, [from, to], options),
  );
}
