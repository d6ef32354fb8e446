/** What an ordinary run does to a table that production already has, where a fresh build would do otherwise. */
import {
  type Asset,
  type Build,
  inferredTypes,
  inputsOf,
  type Problem,
  relationOf,
  strategyOf,
} from '../../estate/index.js';
import {
  columnKey,
  columnsInExpression,
  columnsRead,
  type DialectName,
  displayName,
  type Shape,
} from '../../sql/index.js';
import { isClosed, namedKeys } from './declared-columns.js';

/** What a run does about a column that only the query has, and one that only the table has. */
interface Policy {
  readonly added: 'appended' | 'ignored' | 'fails';
  readonly removed: 'dropped' | 'kept' | 'fails';
  /** Values go to columns by their position. */
  readonly positional: boolean;
  /** Ends the sentence that says why it fails. */
  readonly cause: string;
}

const ON_SCHEMA_CHANGE: Readonly<Record<string, Pick<Policy, 'added' | 'removed'>>> = {
  fail: { added: 'fails', removed: 'fails' },
  append_new_columns: { added: 'appended', removed: 'kept' },
  sync_all_columns: { added: 'appended', removed: 'dropped' },
};

/** The strategies that are known to write by name. */
const BY_NAME: Readonly<Record<DialectName, readonly string[]>> = {
  snowflake: ['append', 'merge', 'delete+insert', 'microbatch'],
  bigquery: ['append', 'merge', 'insert_overwrite', 'microbatch'],
  databricks: ['merge'],
  postgres: ['append', 'merge', 'delete+insert', 'microbatch'],
  redshift: ['append', 'merge', 'delete+insert', 'microbatch'],
  duckdb: ['append', 'merge', 'delete+insert', 'microbatch'],
};

const RELOADED = 'dbt empties and refills the table that it has';
const INSERTED: Policy = { added: 'fails', removed: 'kept', positional: false, cause: RELOADED };

/** Absent where the adapter makes a seed's table anew. */
const SEEDS: Readonly<Record<DialectName, Policy | undefined>> = {
  snowflake: INSERTED,
  postgres: INSERTED,
  redshift: INSERTED,
  duckdb: { added: 'fails', removed: 'fails', positional: true, cause: RELOADED },
  bigquery: undefined,
  databricks: undefined,
};

/** The inferred types that a seed's column of each inferred type cannot take. */
const UNFIT: Readonly<Record<string, readonly string[] | undefined>> = {
  empty: ['text', 'date', 'timestamp'],
  integer: ['text', 'date', 'timestamp'],
  decimal: ['text', 'date', 'timestamp'],
  date: ['decimal', 'boolean'],
  timestamp: ['decimal', 'boolean'],
  boolean: ['date', 'timestamp'],
};

function seedPolicy({ definition, shape, settings }: Asset, table: Asset, dialect: DialectName): Policy | undefined {
  const policy = SEEDS[dialect];
  if (!policy) return undefined;
  const isEmpty = definition.kind === 'seed' && definition.content.rowCount === 0;
  const isCopied = policy.positional && !settings?.some(({ name, value }) => name === 'fast' && value === 'false');
  // No rows are inserted, or a file of the table's width is copied in whatever its header says.
  if (isCopied ? shape.length === table.shape.length : isEmpty)
    return { ...INSERTED, added: 'ignored', positional: isCopied };
  return isCopied ? policy : INSERTED;
}

function policyOf(asset: Asset, table: Asset, build: Build, dialect: DialectName): Policy | undefined {
  const { kind } = asset;
  const isRemade = asset.hooks?.statements.some(
    ({ action, target, text }) =>
      action === 'replace' && target === asset.id && /^(drop|create or replace)\b/i.test(text),
  );
  if (isRemade) return undefined;
  if (kind === 'snapshot') return { added: 'appended', removed: 'kept', positional: false, cause: '' };
  if (build.fullRefresh === true) return undefined;
  if (kind === 'seed') return seedPolicy(asset, table, dialect);
  if (build.materialized !== 'incremental') return undefined;
  const { onSchemaChange: written = '' } = build;
  // dbt takes any other word for `ignore`.
  const setting = Object.hasOwn(ON_SCHEMA_CHANGE, written) ? written : 'ignore';
  const { incrementalStrategy: strategy = 'default' } = build;
  return {
    ...(ON_SCHEMA_CHANGE[setting] ?? { added: 'ignored', removed: 'fails' }),
    positional: strategy !== 'default' && !BY_NAME[dialect].includes(strategy),
    cause:
      setting === 'fail'
        ? '`on_schema_change: fail` stops an incremental run on that'
        : 'under `on_schema_change: ignore` an incremental run still fills every column that its table has',
  };
}

const keysIn = (shape: Shape): string[] => shape.filter((key) => typeof key === 'string');

/** Beside a star a name is new. In place of one, it may have been among the star's columns. */
const onlyIn = (shape: Shape, other: Shape): string[] =>
  isClosed(other) || !isClosed(shape) ? keysIn(shape).filter((key) => !namedKeys(other).includes(key)) : [];

class NextRun {
  readonly added: readonly string[];
  readonly removed: readonly string[];
  readonly problems: Problem[] = [];

  constructor(
    private readonly asset: Asset,
    private readonly table: Asset,
    private readonly dialect: DialectName,
  ) {
    const hooked = (asset.hooks?.statements ?? [])
      .filter(({ when, action, target }) => when === 'before' && action === 'add-column' && target === asset.id)
      .flatMap(({ columns = [] }) => columns);
    this.added = onlyIn(asset.shape, table.shape).filter((key) => !hooked.includes(key));
    this.removed = isClosed(asset.shape) ? onlyIn(table.shape, asset.shape) : [];
  }

  name(key: string): string {
    return displayName(key, this.dialect);
  }

  private quoted(keys: readonly string[]): string {
    return keys.map((key) => `\`${this.name(key)}\``).join(', ');
  }

  private report(message: string, severity: Problem['severity'] = 'fault'): void {
    this.problems.push({ ...this.asset.location, severity, code: 'schema-change', message });
  }

  checkColumns({ added, removed, cause }: Policy): void {
    const changes = [
      ...(added === 'fails' && this.added.length > 0 ? [`gains ${this.quoted(this.added)}`] : []),
      ...(removed === 'fails' && this.removed.length > 0 ? [`loses ${this.quoted(this.removed)}`] : []),
    ];
    if (changes.length > 0) this.report(`It ${changes.join(' and ')}, and ${cause}.`);
    const [was, is] = [this.table, this.asset].map(({ shape }) => isClosed(shape));
    const otherTable = String(inputsOf(this.table)) !== String(inputsOf(this.asset));
    if (removed === 'fails' && (was !== is || (!is && otherTable)))
      this.report(`Its columns may differ from its table's, and ${cause}.`, 'gap');
  }

  /** A seed's table keeps its types too. */
  checkTypes({ positional }: Policy): void {
    const { asset, table } = this;
    const [was, is] = [inferredTypes(table), inferredTypes(asset)];
    asset.columns.forEach(({ name }, index) => {
      const [column, type = ''] = [positional ? (table.columns[index]?.name ?? '') : name, is.get(name)];
      if (this.problems.length === 0 && UNFIT[was.get(column) ?? '']?.includes(type))
        this.report(`Its table's \`${column}\` cannot hold the ${type} values that it would now get, and ${RELOADED}.`);
    });
  }

  /** dbt matches rows, and runs the query, before it adds any column. */
  checkReads(policy: Policy, build: Build): void {
    const { uniqueKey, snapshot, dataConfig } = build;
    const { asset, dialect } = this;
    const isNew = (column: string) => this.added.some((key) => this.name(key) === column);
    const merged = snapshot ?? (policy.added === 'ignored' && strategyOf(build, dialect) !== 'append');
    const updated: unknown = JSON.parse(dataConfig.merge_update_columns ?? '[]');
    const needed = merged ? [...uniqueKey, ...[updated].flat().filter((name) => typeof name === 'string')] : [];
    for (const column of needed.flatMap((sql) => columnsInExpression(sql, dialect) ?? []).filter(isNew))
      this.report(`dbt matches or updates its rows by \`${column}\`, which its table does not have yet.`);
    for (const column of snapshot?.metaColumns.filter((name) => isNew(this.name(columnKey(name, dialect)))) ?? [])
      this.report(`Its table has no \`${column}\`, and dbt does not add that column to a snapshot.`);

    const { definition } = asset;
    if (definition.kind !== 'query' || !definition.incremental?.plan || definition.adaptive) return;
    const { plan, sql } = definition.incremental;
    for (const column of columnsRead(plan, asset.id).filter(isNew)) {
      // A bare name in a subquery may fall back on the outer query's column, unless it is aggregated.
      const isCertain = new RegExp(`(\\.|\\b(max|min)\\s*\\([^)]*)\\W?\\b${column.replace(/\W/g, '.')}\\b`, 'i').test(
        sql,
      );
      this.report(
        `It reads \`${column}\` from its own table, which does not have that column yet.`,
        isCertain ? 'fault' : 'gap',
      );
    }
  }

  /** The table's columns after the run. One that fails leaves it as a refresh would, so that nothing else is blamed. */
  shapeAfter({ added, removed }: Policy): Shape {
    const { asset, table } = this;
    if (this.problems.some(({ severity }) => severity === 'fault')) return asset.shape;
    const missing = added === 'ignored' ? this.added : [];
    if (!isClosed(table.shape) || !isClosed(asset.shape)) {
      return asset.shape
        .filter((key) => typeof key !== 'string' || !missing.includes(key))
        .map((key) => (typeof key === 'string' ? key : { ...key, absent: [...key.absent, ...missing] }));
    }
    const kept = keysIn(table.shape).filter((key) => removed !== 'dropped' || !this.removed.includes(key));
    return [...kept, ...keysIn(asset.shape).filter((key) => !kept.includes(key) && !missing.includes(key))];
  }
}

/** `asset` as the next ordinary run leaves it; the same object where that is what a fresh build gives. */
export function onStoredTable(asset: Asset, stored: ReadonlyMap<string, Asset>, dialect: DialectName): Asset {
  const table = stored.get(relationOf(asset));
  const policy = table && asset.build && policyOf(asset, table, asset.build, dialect);
  if (!table || !policy || !asset.build || table === asset) return asset;
  // Where either side was not fully analysed, a change that reaches it is unknown already.
  if (table.status !== 'complete' || asset.status !== 'complete') return asset;

  const run = new NextRun(asset, table, dialect);
  run.checkColumns(policy);
  run.checkTypes(policy);
  run.checkReads(policy, asset.build);
  const shape = run.shapeAfter(policy);
  const displaced = policy.positional
    ? keysIn(shape).filter((key) => asset.shape.indexOf(key) !== shape.indexOf(key))
    : [];
  const unsettled = [...new Set([...run.added, ...run.removed, ...displaced])].filter((key) => shape.includes(key));
  const isReshaped = JSON.stringify(shape) !== JSON.stringify(asset.shape);
  if (!isReshaped && unsettled.length + run.problems.length === 0) return asset;

  const columns = namedKeys(shape).flatMap((key) => {
    const isIt = ({ name }: { name: string }) => name === run.name(key);
    const column = asset.columns.find(isIt) ?? table.columns.find(isIt);
    return column ? [asset.columns.includes(column) ? column : { ...column, sources: [] }] : [];
  });
  return {
    ...asset,
    shape,
    columns,
    problems: [...asset.problems, ...run.problems],
    stored: { selected: asset.shape, unsettled },
  };
}

/** The tables that production has, by relation. */
export function storedTables(assets: readonly Asset[]): Map<string, Asset> {
  const isTable = ({ build }: Asset) =>
    build && ['table', 'incremental', 'snapshot', 'seed'].includes(build.materialized);
  return new Map(assets.filter(isTable).map((asset) => [relationOf(asset), asset]));
}
