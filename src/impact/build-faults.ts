/** What stops dbt from storing a query that is sound in itself. Only those that a change introduces are reported. */
import { type Asset, type Build, lacks, type Problem, queriesOf } from '../estate/index.js';
import { columnsInExpression, type DialectName, tokensOf } from '../sql/index.js';
import { contractFaults } from './contracts.js';

/** dbt puts these queries in parentheses. */
const WRAPPED = ['view', 'table', 'incremental', 'ephemeral', 'snapshot'];
const KEYLESS_STRATEGIES = ['append', 'insert_overwrite', 'microbatch', 'replace_where'];

function clusterKeys({ materialized, runConfig }: Build): string[] {
  if (materialized !== 'table' && materialized !== 'incremental') return [];
  const keys: unknown = JSON.parse(runConfig?.cluster_by ?? '[]');
  return [keys].flat().filter((key) => typeof key === 'string');
}

function keysOf(build: Build): [setting: string, expressions: readonly string[]][] {
  const { materialized, incrementalStrategy = '', uniqueKey, snapshot } = build;
  const matchesRows = snapshot ?? (materialized === 'incremental' && !KEYLESS_STRATEGIES.includes(incrementalStrategy));
  return [
    ['unique_key', matchesRows ? uniqueKey : []],
    [snapshot?.strategy === 'check' ? 'check_cols' : 'updated_at', snapshot?.compared ?? []],
    ['cluster_by', clusterKeys(build)],
  ];
}

function missingKeys(asset: Asset, build: Build, dialect: DialectName): Problem[] {
  return keysOf(build).flatMap(([setting, expressions]) =>
    expressions
      .flatMap((sql) => (sql === '*' ? [] : (columnsInExpression(sql, dialect) ?? [])))
      .filter((column) => lacks(asset, column))
      .map((column): Problem => {
        const message = `Its ${setting} names \`${column}\`, which it does not select.`;
        const fix = `Select the column, or change ${setting}.`;
        return { ...asset.location, severity: 'fault', code: 'invalid-config', message, fix };
      }),
  );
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

export function buildFaults(asset: Asset | undefined, dialect: DialectName): Problem[] {
  const build = asset?.build;
  if (!asset || !build || asset.status !== 'complete') return [];
  const fault = (code: string, message: string, fix: string): Problem => ({
    ...asset.location,
    severity: 'fault',
    code,
    message,
    fix,
  });
  const endsEarly =
    WRAPPED.includes(build.materialized) &&
    queriesOf(asset).some(({ sql }) => sql.includes(';') && tokensOf(sql, dialect)?.at(-1)?.key === ';');
  return [
    ...missingKeys(asset, build, dialect),
    ...missingSettings(build).map((key) =>
      fault('invalid-config', `It needs the setting ${key}.`, `Set ${key} in its config.`),
    ),
    ...contractFaults(asset),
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
