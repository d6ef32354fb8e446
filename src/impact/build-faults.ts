/** What stops dbt from storing a query that is sound in itself. Only those that a change introduces are reported. */
import { type Asset, type Build, keepsRows, lacks, type Problem, queriesOf, strategyOf } from '../estate/index.js';
import { columnsInExpression, DIALECT, type DialectName, tokensOf } from '../sql/index.js';
import { contractFaults } from './contracts.js';
import { misplacedPartitions, unnamedColumns } from './table-rules.js';

/** dbt puts these queries in parentheses. */
const WRAPPED = ['view', 'table', 'incremental', 'ephemeral', 'snapshot'];
const KEYLESS_STRATEGIES = ['append', 'insert_overwrite', 'microbatch', 'replace_where'];

/** Words that stand where a column could. */
const NO_COLUMN = /^(all|even|auto|_partition(time|date))$/i;

/** The SQL in a setting: a text, a list of them, or BigQuery's `field` or an index's `columns`. */
function expressionsIn(value: unknown): string[] {
  if (typeof value === 'string') return NO_COLUMN.test(value) ? [] : [value];
  if (Array.isArray(value)) return value.flatMap(expressionsIn);
  if (typeof value !== 'object' || value === null) return [];
  return expressionsIn('field' in value ? value.field : 'columns' in value ? value.columns : undefined);
}

function configured({ build, settings }: Asset, key: string): string[] {
  const json = build?.runConfig?.[key] ?? build?.dataConfig[key] ?? settings?.find(({ name }) => name === key)?.value;
  return expressionsIn(JSON.parse(json ?? 'null'));
}

type Keys = readonly [setting: string, expressions: readonly string[]];

function matchingKeys(asset: Asset, build: Build, dialect: DialectName): Keys[] {
  const { materialized, uniqueKey, snapshot } = build;
  const strategy = materialized === 'incremental' ? strategyOf(build, dialect) : undefined;
  const matchesRows = strategy !== undefined && !KEYLESS_STRATEGIES.includes(strategy);
  const predicates = matchesRows
    ? [...configured(asset, 'incremental_predicates'), ...configured(asset, 'predicates')]
    : [];
  return [
    ['unique_key', (snapshot ?? matchesRows) ? uniqueKey : []],
    [snapshot?.strategy === 'check' ? 'check_cols' : 'updated_at', snapshot?.compared ?? []],
    ['merge_update_columns', strategy === 'merge' ? configured(asset, 'merge_update_columns') : []],
    ['incremental_predicates', predicates.map((sql) => sql.replace(/\bdbt_internal_(dest|source)\./gi, ''))],
    ['event_time', strategy === 'microbatch' ? configured(asset, 'event_time') : []],
  ];
}

/** `before` is the asset on the base. A table that is kept is laid out again only by a full refresh. */
function missingKeys(asset: Asset, build: Build, dialect: DialectName, before: Asset | undefined): Problem[] {
  const query = { ...asset, shape: asset.stored?.selected ?? asset.shape };
  // A header may declare variables, which read as columns.
  const declared = new Set(build.dataConfig.sql_header?.toLowerCase().match(/\w+/g));
  const missing = (keys: readonly Keys[], severity: Problem['severity']) =>
    keys.flatMap(([setting, expressions]) =>
      expressions
        .flatMap((sql) => (sql === '*' ? [] : (columnsInExpression(sql, dialect) ?? [])))
        .filter((column) => lacks(query, column) && !declared.has(column.toLowerCase()))
        .map((column): Problem => {
          const message = `Its ${setting} names \`${column}\`, which it does not select.`;
          const fix = `Select the column, or change ${setting}.`;
          return { ...asset.location, severity, code: 'invalid-config', message, fix };
        }),
    );
  const { layoutSettings, incremental } = DIALECT[dialect].adapter;
  const isLaidOut = build.materialized === 'table' || keepsRows(asset);
  const layout = (isLaidOut ? layoutSettings : []).map((key): Keys => [key, configured(asset, key)]);
  const isKept = keepsRows(asset) && before !== undefined && keepsRows(before) && !incremental.laysOutStaging;
  return [
    ...missing(matchingKeys(asset, build, dialect), 'fault'),
    ...missing(layout, isKept ? 'gap' : 'fault'),
    ...misplacedPartitions(asset, dialect, isKept),
  ];
}

function missingSettings({ materialized, incrementalStrategy, uniqueKey, snapshot, dataConfig }: Build): string[] {
  if (materialized === 'incremental' && incrementalStrategy === 'microbatch')
    return ['event_time', 'begin', 'batch_size'].filter((key) => !(key in dataConfig));
  if (!snapshot) return [];
  const { strategy, compared } = snapshot;
  const absent = {
    unique_key: uniqueKey.length === 0,
    strategy: strategy === '',
    updated_at: strategy === 'timestamp' && compared.length === 0,
    check_cols: strategy === 'check' && compared.length === 0,
  };
  return Object.entries(absent).flatMap(([key, isAbsent]) => (isAbsent ? [key] : []));
}

export function buildFaults(asset: Asset, dialect: DialectName, before: Asset | undefined): Problem[] {
  const { build } = asset;
  if (!build || asset.status !== 'complete') return [];
  const fault = (code: string, message: string, fix: string): Problem => ({
    ...asset.location,
    severity: 'fault',
    code,
    message,
    fix,
  });
  const endsEarly =
    WRAPPED.includes(build.materialized) &&
    !DIALECT[dialect].adapter.allowsSemicolon.includes(build.materialized) &&
    queriesOf(asset).some(({ sql }) => sql.includes(';') && tokensOf(sql, dialect)?.at(-1)?.key === ';');
  return [
    ...missingKeys(asset, build, dialect, before),
    ...missingSettings(build).map((key) =>
      fault('invalid-config', `It needs the setting ${key}.`, `Set ${key} in its config.`),
    ),
    ...contractFaults(asset),
    ...unnamedColumns(asset, dialect),
    ...(endsEarly
      ? [
          fault(
            'invalid-sql',
            'It ends in a semicolon, but dbt runs it inside another statement.',
            'Remove the semicolon.',
          ),
        ]
      : []),
  ];
}

/** A CTE that is gone but still read would pass for a table in the target's schema. */
export function lostCtes(before: Asset, after: Asset, dialect: DialectName): Problem[] {
  const fresh = after.namedTables.filter((id) => id.startsWith('table.') && !before.namedTables.includes(id));
  if (fresh.length === 0 || after.status !== 'complete') return [];
  const wordsOf = (asset: Asset): string[] =>
    queriesOf(asset)
      .flatMap(({ sql }) => tokensOf(sql, dialect) ?? [])
      .map(({ key }) => key);
  const [was, is] = [wordsOf(before), wordsOf(after)];
  return fresh
    .map((id) => id.slice(id.lastIndexOf('.') + 1))
    .filter((name) => was.some((word, i) => word === name && was[i + 1] === 'as' && was[i + 2] === '('))
    .filter((name) =>
      is.some((word, i) => word === name && ['from', 'join'].includes(is[i - 1] ?? '') && is[i + 1] !== '.'),
    )
    .map((name) => ({
      ...after.location,
      severity: 'fault',
      code: 'missing-cte',
      message: `It reads \`${name}\`, a CTE that is no longer defined before that point.`,
      fix: 'Restore the CTE, or read the one that replaces it.',
    }));
}
