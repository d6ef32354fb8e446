/** What an ordinary run does to a table that production already has, where a fresh build would do otherwise. */
import {
  type Asset,
  type Build,
  type Estate,
  inferredTypes,
  inputsOf,
  lacks,
  type Problem,
  relationOf,
  reshapes,
  type Statement,
  strategyOf,
  problemOn,
} from '../../estate/index.js';
import {
  columnKey,
  columnsInExpression,
  columnsRead,
  DIALECT,
  type DialectName,
  displayName,
  plannedShape,
  type Shape,
} from '../../sql/index.js';
import { isClosed, namedKeys } from './declared-columns.js';
import { reshaped } from './hooks.js';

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

const RELOADED = 'dbt empties and refills the table that it has';
const INSERTED: Policy = { added: 'fails', removed: 'kept', positional: false, cause: RELOADED };

/** Absent where the adapter makes a seed's table anew. */
const SEEDS: Readonly<Record<'insert' | 'copy' | 'replace', Policy | undefined>> = {
  insert: INSERTED,
  copy: { added: 'fails', removed: 'fails', positional: true, cause: RELOADED },
  replace: undefined,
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
  const policy = SEEDS[DIALECT[dialect].adapter.seeds.reload];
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
  if (kind === 'snapshot') return { added: 'appended', removed: 'kept', positional: false, cause: '' };
  if (build.fullRefresh === true) return undefined;
  if (kind === 'seed') return seedPolicy(asset, table, dialect);
  if (build.materialized !== 'incremental') return undefined;
  const { onSchemaChange: written = '' } = build;
  // dbt takes any other word for `ignore`.
  const setting = Object.hasOwn(ON_SCHEMA_CHANGE, written) ? written : 'ignore';
  const { incrementalStrategy: strategy = 'default' } = build;
  if (setting === 'ignore' && DIALECT[dialect].adapter.incremental.byQueryColumns.includes(strategy)) {
    // A list of the columns to leave out is worked out from the table's.
    const removed = 'merge_exclude_columns' in build.dataConfig ? 'fails' : 'kept';
    const cause = `under \`on_schema_change: ignore\` its \`${strategy}\` needs them to match`;
    return { added: 'fails', removed, positional: false, cause };
  }
  return {
    ...(ON_SCHEMA_CHANGE[setting] ?? { added: 'ignored', removed: 'fails' }),
    positional: strategy !== 'default' && !DIALECT[dialect].adapter.incremental.byName.includes(strategy),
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

/** The columns that a run on an existing table selects. */
function selectedBy({ definition, shape }: Asset): Shape {
  const plan = definition.kind === 'query' && !definition.adaptive ? definition.incremental?.plan : undefined;
  const later = plan === undefined ? shape : plannedShape(plan);
  return isClosed(later) && isClosed(shape) ? later : shape;
}

/** The columns that a star over an unknown table now leaves out. */
const newlyExcluded = (asset: Asset, table: Asset): string[] =>
  asset.shape
    .flatMap((key) => (typeof key === 'string' ? [] : key.absent))
    .filter((key) => lacks(asset, key) && !lacks(table, key));

const ownStatements = ({ id, hooks }: Asset): Statement[] =>
  hooks?.statements.filter(({ target }) => target === id) ?? [];

const STAR_OPERAND = /\b(?:union|except|intersect|minus)(?:\s+(?:all|distinct))?[\s(]+select\s+\*\s+from\s+([^\s)]+)/gi;

class NextRun {
  readonly added: readonly string[];
  readonly removed: readonly string[];
  /** What a fresh build has and the table lacks, whether or not this run selects it. */
  private readonly absent: readonly string[];
  readonly problems: Problem[] = [];

  /** `table` is `before` as the statements that run first leave it. */
  constructor(
    private readonly asset: Asset,
    before: Asset,
    private readonly table: Asset,
    private readonly dialect: DialectName,
  ) {
    const hooked = [before, asset]
      .flatMap(ownStatements)
      .filter(({ when, action }) => when === 'after' && action.endsWith('-column'))
      .flatMap(({ columns = [] }) => columns);
    const [was, is] = [selectedBy(before), selectedBy(asset)];
    // Where the base's two branches differ already, the difference is not this change's.
    const settled = [...hooked, ...onlyIn(was, before.shape), ...onlyIn(before.shape, was)];
    const unsettled = (keys: readonly string[]) => [...new Set(keys)].filter((key) => !settled.includes(key));
    this.added = unsettled(onlyIn(is, table.shape));
    this.removed = unsettled(isClosed(is) ? onlyIn(table.shape, is) : newlyExcluded(asset, table));
    this.absent = unsettled(onlyIn(asset.shape, table.shape));
  }

  name(key: string): string {
    return displayName(key, this.dialect);
  }

  private quoted(keys: readonly string[]): string {
    return keys.map((key) => `\`${this.name(key)}\``).join(', ');
  }

  private report(message: string, severity: Problem['severity'] = 'fault', fix?: string): void {
    const { location, unknownAdapter } = this.asset;
    const problem = { ...location, severity, code: 'schema-change', message, ...(fix && { fix }) };
    this.problems.push(problemOn(unknownAdapter, problem));
  }

  checkColumns({ added, removed, positional, cause }: Policy): void {
    const { shape, kind } = this.asset;
    const [gained, lost] = [added === 'fails' ? this.added : [], removed === 'fails' ? this.removed : []];
    const changes = [
      ...(gained.length > 0 ? [`gains ${this.quoted(gained)}, which its table lacks`] : []),
      ...(lost.length > 0 ? [`loses ${this.quoted(lost)}`] : []),
    ];
    const branchesDiffer = gained.some((key) => !shape.includes(key)) || lost.some((key) => shape.includes(key));
    const fix = branchesDiffer ? 'Select the same columns with and without `is_incremental()`.' : undefined;
    if (changes.length > 0) this.report(`It ${changes.join(', and ')}, and ${cause}.`, 'fault', fix);
    else if (positional && added === 'ignored' && kind !== 'seed' && this.added.length > 0)
      this.report(
        `It gains ${this.quoted(this.added)}, which its table lacks, and its strategy may write by position.`,
        'gap',
      );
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
    // dbt demands all of its own columns but the second, `dbt_updated_at`.
    const meta = (snapshot?.metaColumns ?? [])
      .toSpliced(1, 1)
      .map((name) => columnKey(name, dialect))
      .filter((key) => isNew(this.name(key)));
    if (meta.length > 0) this.report(`Its table lacks ${this.quoted(meta)}, which dbt does not add to a snapshot.`);
    const predicates = merged ? `${dataConfig.incremental_predicates ?? ''} ${dataConfig.predicates ?? ''}` : '';
    for (const [, alias = '', word = ''] of predicates.toLowerCase().matchAll(/(\w+\.)?(\w+)/g)) {
      // A bare name may be found among the new rows.
      if (isNew(word) && !alias.includes('source'))
        this.report(`Its predicates read \`${word}\`, which its table does not have yet.`, alias ? 'fault' : 'gap');
    }

    const { definition } = asset;
    if (definition.kind !== 'query' || !definition.incremental?.plan || definition.adaptive) return;
    const { plan, sql } = definition.incremental;
    const isOwn = (name = '') =>
      `.${asset.relation}`.toLowerCase().endsWith(`.${name.replace(/["`]/g, '').toLowerCase()}`);
    const [was, is] = [this.table.shape, asset.shape];
    if (
      isClosed(was) &&
      isClosed(is) &&
      was.length !== is.length &&
      [...sql.matchAll(STAR_OPERAND)].some(([, name]) => isOwn(name))
    )
      return this.report(`It combines ${is.length} columns with all those of its own table, which has ${was.length}.`);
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

  private missingAfter({ added }: Policy): readonly string[] {
    return this.absent.filter((key) => added === 'ignored' || !this.added.includes(key));
  }

  checkHooks(policy: Policy): void {
    for (const { when, needs = [] } of this.asset.hooks?.statements ?? []) {
      const missing = (when === 'before' ? this.absent : this.missingAfter(policy)).filter((key) =>
        needs.includes(this.name(key)),
      );
      if (missing.length > 0) this.report(`A hook needs ${this.quoted(missing)}, which its table does not have yet.`);
    }
  }

  /** Where something that we do not follow may alter the table, nothing is certain. */
  doubt(policy: Policy, reason: string): Problem[] {
    const missing = this.missingAfter(policy);
    if (missing.length > 0) this.report(`An ordinary run does not add ${this.quoted(missing)} to its table.`);
    return this.problems.map((problem) => ({
      ...problem,
      severity: 'gap',
      message: `${problem.message} But ${reason}.`,
    }));
  }

  /** The table's columns after the run. One that fails leaves it as a refresh would, so that nothing else is blamed. */
  shapeAfter(policy: Policy): Shape {
    const { removed } = policy;
    const { asset, table } = this;
    if (this.problems.some(({ severity }) => severity === 'fault')) return asset.shape;
    const missing = this.missingAfter(policy);
    if (!isClosed(table.shape) || !isClosed(asset.shape)) {
      return asset.shape
        .filter((key) => typeof key !== 'string' || !missing.includes(key))
        .map((key) => (typeof key === 'string' ? key : { ...key, absent: [...key.absent, ...missing] }));
    }
    const kept = keysIn(table.shape).filter((key) => removed !== 'dropped' || !this.removed.includes(key));
    return [...kept, ...keysIn(asset.shape).filter((key) => !kept.includes(key) && !missing.includes(key))];
  }
}

/** The statements, other than a node's own, that may change the columns of a table. */
export interface TableChanges {
  /** Those that run before any node. */
  readonly first: readonly Statement[];
  readonly others: readonly Statement[];
}

export function migrationsIn({ operations, assets }: Estate): TableChanges {
  const ofProject = operations.flatMap(({ hooks }) => hooks.statements);
  const ofNodes = assets.flatMap(({ id, hooks }) => hooks?.statements.filter(({ target }) => target !== id) ?? []);
  return { first: ofProject.filter(({ when }) => when === 'before'), others: ofNodes.filter(reshapes) };
}

/** The macros of a project that take over how dbt writes into a table that it has. */
const WRITERS = /materialization_|incremental_|schema_changes|sync_column|merge_sql|csv_/;

/** Why the table may not be as we take it to be, or not be written as dbt would. */
function doubtAbout(
  { id, build, relation }: Asset,
  early: readonly Statement[],
  { others }: TableChanges,
): string | undefined {
  const macro = Object.keys(build?.machinery ?? {}).find((name) => WRITERS.test(name));
  if (macro) return `the project's macro \`${macro}\` may deal with that`;
  const name = relation.slice(relation.lastIndexOf('.') + 1).toLowerCase();
  const mayAlter = ({ action, target, text }: Statement) =>
    action === 'alter'
      ? target === id
      : action === 'unknown' &&
        text
          .toLowerCase()
          .split(/[^\w$]+/)
          .includes(name);
  return early.some(mayAlter) || others.some(({ target }) => target === id)
    ? 'a hook may alter that table first'
    : undefined;
}

/** Without the faults of hooks that need a column which a fresh build lacks, but the table has when they run. */
function withoutHookFaults(asset: Asset, tables: Readonly<Record<Statement['when'], Asset>>): Asset {
  const problems = asset.problems.filter(({ code, column = '', assets }) => {
    const needing = asset.hooks?.statements.filter(({ needs }) => needs?.includes(column)) ?? [];
    const isOfHook = code === 'missing-column' && assets?.includes(asset.id) && needing.length > 0;
    return !isOfHook || needing.some(({ when }) => lacks(tables[when], column));
  });
  if (problems.length === asset.problems.length) return asset;
  return { ...asset, problems, status: problems.length === 0 ? 'complete' : asset.status };
}

/** `fresh` as the next ordinary run leaves it; the same object where that is what a fresh build gives. */
export function onStoredTable(
  fresh: Asset,
  stored: ReadonlyMap<string, Asset>,
  migrations: TableChanges,
  dialect: DialectName,
): Asset {
  const before = stored.get(relationOf(fresh));
  const { build } = fresh;
  if (!before || !build || before === fresh) return fresh;
  const early = [...migrations.first, ...(fresh.hooks?.statements.filter(({ when }) => when === 'before') ?? [])];
  const changes = early.filter((statement) => statement.target === fresh.id && reshapes(statement));
  const table = changes.reduce((so, statement) => reshaped(so, statement, dialect), before);
  const isRemade = [...changes, ...ownStatements(fresh)].some(
    (each) => reshapes(each) && !each.action.endsWith('-column'),
  );
  const policy = isRemade ? undefined : policyOf(fresh, table, build, dialect);
  const asset = withoutHookFaults(fresh, { before, after: policy?.removed === 'kept' ? table : fresh });
  // Where either side was not fully analysed, a change that reaches it is unknown already.
  if (!policy || table.status !== 'complete' || asset.status !== 'complete') return asset;

  const run = new NextRun(asset, before, table, dialect);
  run.checkColumns(policy);
  run.checkTypes(policy);
  run.checkReads(policy, build);
  run.checkHooks(policy);
  const reason = doubtAbout(asset, early, migrations);
  const doubts = reason ? run.doubt(policy, reason) : [];
  if (doubts.length > 0) return { ...asset, problems: doubts, stored: { selected: asset.shape, unsettled: [] } };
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
