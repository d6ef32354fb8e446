import { type Command, Option } from 'commander';
import type { Asset, ColumnEdge, Estate } from '../../estate/index.js';
import type { Commit } from '../../runtime/index.js';
import { printable } from '../failure.js';
import { type ProjectOptions, withProjectOptions } from '../options.js';
import { print, printJson, wantsColour } from '../output.js';
import { inProject } from '../session.js';
import { commitJson } from '../versions-json.js';

interface LineageOptions extends ProjectOptions {
  readonly sql?: boolean;
  readonly asOf?: string;
}

const CHUNK_LENGTH = 1 << 20;

const renderedSql = ({ definition }: Asset): string | undefined =>
  definition.kind === 'query' ? definition.full.sql : undefined;

const edgeJson = ({ asset, column, file, line, evidence }: ColumnEdge) => ({ asset, column, file, line, evidence });

// Field by field, so that nothing internal becomes part of the contract by accident.
function assetJson(asset: Asset, sql: boolean) {
  const { id, kind, name, relation, location, status, problems, parents } = asset;
  return {
    id,
    kind,
    name,
    relation,
    file: location.file,
    line: location.line,
    status,
    reasons: problems,
    parents,
    namedTables: asset.namedTables,
    open: asset.shape.some((column) => typeof column !== 'string'),
    openParents: asset.openParents,
    columns: asset.columns.map(({ name, line, type, sources }) => ({
      name,
      line,
      type,
      sources: sources.map(edgeJson),
    })),
    rowSources: asset.rowSources.map(edgeJson),
    sql: sql ? renderedSql(asset) : undefined,
  };
}

/** The JSON of `callisto lineage`. */
function lineageJson({ projects, problems }: Estate, assets: readonly Asset[], sql: boolean): object {
  return { projects, assets: assets.map((asset) => assetJson(asset, sql)), problems };
}

function readEstate(options: LineageOptions): Promise<{ estate: Estate; commit?: Commit }> {
  const { asOf, sql } = options;
  if (asOf !== undefined) return import('../../history/index.js').then((history) => history.lineageAsOf(options, asOf));
  return inProject(options, async (project, onProgress) => ({ estate: await project.estate({ sql, onProgress }) }));
}

/** Prints each asset as it comes, since those of a large project would not fit in memory. */
async function streamJson(options: LineageOptions): Promise<void> {
  const sql = options.sql ?? false;
  const start = '{"assets":[';
  let [pending, isFirst] = [start, true];
  const onAsset = (asset: Asset) => {
    pending += (isFirst ? '' : ',') + JSON.stringify(assetJson(asset, sql));
    isFirst = false;
    if (pending.length < CHUNK_LENGTH) return;
    process.stdout.write(pending);
    pending = '';
  };
  const estate = await inProject(options, (project, onProgress) => project.estate({ sql, onProgress, onAsset }));
  print(pending + JSON.stringify({ assets: [], ...lineageJson(estate, [], sql) }).slice(start.length));
}

async function lineage(name: string | undefined, options: LineageOptions): Promise<void> {
  if (options.format === 'json' && name === undefined && options.asOf === undefined && !process.stdout.isTTY)
    return streamJson(options);
  const { estate, commit } = await readEstate(options);
  const { selectAssets } = await import('../../project/select.js');
  const assets = name === undefined ? estate.assets : selectAssets(estate, name);
  if (options.format === 'json')
    return printJson({ asOf: commit && commitJson(commit), ...lineageJson(estate, assets, options.sql ?? false) });
  const { renderAsOf, renderLineage } = await import('../../report/index.js');
  if (commit) print(`${renderAsOf(commit, { colour: wantsColour() })}\n`);
  print(renderLineage(estate, assets, { colour: wantsColour() }));
  for (const asset of options.sql ? assets : []) {
    const sql = renderedSql(asset);
    if (sql !== undefined) print(printable(`\n-- ${asset.id}\n${sql.trim()}`));
  }
}

export function addLineage(program: Command): void {
  const command = program
    .command('lineage')
    .summary('show where each column comes from')
    .description('Show the columns that each column is computed from, and those that decide the rows. It needs no git.')
    .argument('[name]', 'a name, dbt id, relation or model.column (default: every asset)')
    .option('--sql', 'also print each rendered query')
    .addOption(
      new Option('--as-of <time>', 'read what `callisto index` recorded for a day, time or commit').conflicts([
        'config',
        'catalog',
        'manifest',
      ]),
    )
    .addHelpText(
      'after',
      `
Examples:
  callisto lineage orders                          one model
  callisto lineage orders.amount                   one column
  callisto lineage orders --as-of 2026-03-09       as it was at the end of that day
  callisto lineage --catalog target/catalog.json   expand stars over sources
  callisto lineage --sql --format json             everything, for a program`,
    );
  withProjectOptions(command, ['terminal', 'json']).action(lineage);
}
