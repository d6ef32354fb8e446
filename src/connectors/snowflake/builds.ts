import { type Dataset, tableName } from '../../runtime/index.js';
import { type StatementOutline, outline } from '../statement/index.js';
import { resolveTable, tableNamed } from './names.js';
import type { StatementRow } from './rows.js';

/** The statements that make one run: a CREATE, and for an incremental model the DML that applies it. */
export interface TableBuild {
  readonly create: StatementRow;
  readonly outline: StatementOutline;
  readonly node?: string;
  /** dbt's temporary relation, when the build is incremental. */
  readonly staging?: Dataset;
  target: Dataset;
  readonly statements: StatementRow[];
  finished: boolean;
}

const STAGING_SUFFIX = /__dbt_tmp\w*$/i;

export const succeeded = ({ execution_status }: StatementRow): boolean => execution_status.toLowerCase() === 'success';

const nodeOf = ({ query_text }: StatementRow): string | undefined =>
  /"app": ?"dbt"[^\n]*"node_id": ?"([\w.-]+)"[^\n]*\*\/[\s;]*$/.exec(query_text.slice(-4000))?.[1];

function begin(create: StatementRow, shape: StatementOutline, written: Dataset): TableBuild | undefined {
  const node = nodeOf(create);
  if (node && !/^(model|snapshot)\./.test(node)) return undefined;
  const build = { create, outline: shape, node, statements: [create] };
  if (STAGING_SUFFIX.test(written.name)) {
    const target = tableNamed(written.name.replace(STAGING_SUFFIX, ''));
    return { ...build, staging: written, target, finished: !succeeded(create) };
  }
  const isScratch = shape.modifiers.some((word) => /^(temp|temporary|volatile)$/.test(word));
  return isScratch ? undefined : { ...build, target: written, finished: true };
}

/** A hook's CREATE carries its model's comment too. It shows by its name, where the model has its own. */
function withoutHooks(builds: readonly TableBuild[]): TableBuild[] {
  const isOwn = ({ node, target }: TableBuild): boolean =>
    node !== undefined && tableName(node) === tableName(target.name);
  const named = new Set(builds.filter(isOwn).map(({ node }) => node));
  return builds.filter((build) => isOwn(build) || !named.has(build.node));
}

function buildsOfSession(statements: readonly StatementRow[]): TableBuild[] {
  const builds: TableBuild[] = [];
  for (const statement of statements) {
    const shape = outline(statement.query_text, 'snowflake');
    const written = shape.target && resolveTable(shape.target, statement);
    if (!written) continue;
    if (shape.verb === 'create') {
      const build = begin(statement, shape, written);
      if (build) builds.push(build);
      continue;
    }
    const read = shape.tables.map((name) => resolveTable(name, statement)?.key);
    const open = builds.findLast(
      ({ staging, target }) => staging && (read.includes(staging.key) || target.key === written.key),
    );
    if (!open || open.finished) continue;
    open.statements.push(statement);
    open.target = written;
    open.finished = shape.verb !== 'delete' || !succeeded(statement);
  }
  return withoutHooks(builds);
}

export function buildsOf(statements: readonly StatementRow[]): TableBuild[] {
  const sessions = new Map<string, Map<string, StatementRow>>();
  // Snowflake lists some queries twice.
  for (const statement of statements.toSorted((a, b) => a.start_time - b.start_time)) {
    const session = sessions.get(statement.session_id) ?? new Map<string, StatementRow>();
    sessions.set(statement.session_id, session.set(statement.query_id, statement));
  }
  return [...sessions.values()].flatMap((session) => buildsOfSession([...session.values()]));
}
