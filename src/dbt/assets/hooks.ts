/** Analyses the statements that dbt runs around a query: what they write, and what they need to exist. */
import { type Asset, type Hooks, lacks, type Problem, type Statement } from '../../estate/index.js';
import { displayName, readStatements, splitName, type SqlStatement } from '../../sql/index.js';
import { renderName } from '../context/relation.js';
import { type Hook, hooksOf, renderHooks } from '../passes/hooks.js';
import type { Renderer } from '../passes/renderer.js';
import { renderedSql } from '../passes/run.js';
import { textOf } from '../project/data.js';
import { isEphemeral, type Node } from '../project/node.js';
import type { Body } from './asset-of.js';
import { analyseFor } from './branch.js';
import { isClosed } from './declared-columns.js';
import { withUnknownColumns } from './query.js';
import type { Warehouse } from './warehouse.js';

export interface AnalysedHooks {
  readonly hooks: Hooks;
  readonly faults: readonly Problem[];
  /** Each table that their queries read, and a line of the node's file. */
  readonly tables: readonly (readonly [id: string, line: number])[];
  readonly consulted: readonly string[];
  readonly uses: string;
}

/** Our statements are rewritten as selects, so only these say something of the original. */
const SQL_FAULTS = ['missing-column', 'ambiguous-column', 'unbalanced-union'];

/** What a hook does to the columns of its own table. */
function reshaped<Table extends Pick<Asset, 'shape' | 'columns'>>(
  node: Node,
  table: Table,
  statement: Statement,
): Table {
  const { action, target, columns: keys = [] } = statement;
  if (target !== node.id) return table;
  const nameOf = (key: string) => displayName(key, node.project.settings.dialect);
  if (action === 'drop-column') {
    return {
      ...table,
      shape: table.shape.filter((key) => typeof key !== 'string' || !keys.includes(key)),
      columns: table.columns.filter(({ name }) => !keys.map(nameOf).includes(name)),
    };
  }
  if (action !== 'add-column') return table;
  const added = keys.filter((key) => !table.shape.includes(key));
  const columns = [...table.columns, ...added.map((key) => ({ name: nameOf(key), sources: [] }))];
  return { ...table, shape: [...table.shape, ...added], columns };
}

class HookAnalysis {
  readonly faults: Problem[] = [];
  readonly tables: (readonly [string, number])[] = [];

  constructor(
    private readonly renderer: Renderer,
    private readonly warehouse: Warehouse,
    private readonly node: Node,
    private own: Asset | undefined,
  ) {}

  statement(when: Hook['when'], written: SqlStatement): Statement {
    const { node } = this;
    const { text, action, columns, query } = written;
    const target = this.targetOf(written);
    const sql = query === undefined ? undefined : renderedSql(query, [0, node.location.line]);
    const analysis = sql && analyseFor(this.renderer, this.warehouse, node, sql, this.own).analysis;
    const read = analysis?.tables.map(([id]) => id) ?? [];
    const statement = {
      when,
      text,
      action,
      ...(target !== undefined && { target }),
      ...(columns && { columns }),
      ...(analysis?.plan && { plan: analysis.plan }),
      ...(analysis?.plan && isClosed(analysis.shape) && { width: analysis.shape.length }),
      mentions: [...new Set([...read, ...this.namedIn(text)])],
    };
    this.tables.push(...(analysis?.tables.filter(([id]) => id !== target) ?? []));
    for (const issue of analysis?.issues ?? [])
      if (issue.severity === 'fault' && SQL_FAULTS.includes(issue.code)) this.fault(issue);
    this.checkWrite(statement);
    if (this.own) this.own = reshaped(node, this.own, statement);
    return statement;
  }

  fault(issue: Omit<Problem, 'file' | 'line' | 'severity'>): void {
    this.faults.push({ ...issue, ...this.node.location, severity: 'fault', message: `A hook fails: ${issue.message}` });
  }

  private targetOf({ action, target }: SqlStatement): string | undefined {
    if (target === undefined || action === 'export') return target;
    const { dialect } = this.node.project.settings;
    if (action === 'define') return splitName(target, dialect).at(-1)?.text.toLowerCase();
    return this.warehouse.findTable(this.node, target).id;
  }

  private namedIn(text: string): string[] {
    const { node } = this;
    const { dialect } = node.project.settings;
    const words = new Set(text.toLowerCase().match(/[\p{L}\p{N}_$]+/gu));
    return [...(this.own ? [node] : []), ...this.warehouse.registry.parentsOf(node)]
      .filter(
        ({ relation }) =>
          text.includes(renderName(relation, dialect)) || words.has(relation.identifier?.toLowerCase() ?? ''),
      )
      .map(({ id }) => id);
  }

  private checkWrite({ action, target, columns, width, text }: Statement): void {
    const { dialect } = this.node.project.settings;
    const table = target === this.own?.id ? this.own : this.warehouse.built.get(target ?? '');
    const expected = columns?.length ?? (table && isClosed(table.shape) ? table.shape.length : undefined);
    // Postgres fills the columns that a short row leaves out.
    const isWrong = expected !== undefined && width !== undefined && (columns ? width !== expected : width > expected);
    if (action === 'insert' && isWrong) {
      const message = `It inserts ${width} values into ${expected} columns.`;
      this.fault({ code: 'unbalanced-insert', message, fix: 'Name the same columns on both sides.' });
    }
    const mustExist =
      action === 'insert' || action === 'update' || (action === 'drop-column' && !/\bif exists\b/i.test(text));
    for (const key of table && mustExist ? (columns ?? []) : []) {
      const column = displayName(key, dialect);
      if (!table || !lacks(table, column)) continue;
      const message = `Column \`${column}\` does not exist in \`${table.name}\`.`;
      this.fault({
        code: 'missing-column',
        message,
        fix: 'Restore the column, or change the hook.',
        column,
        assets: [table.id],
      });
    }
  }
}

/** `own` is the node's table, where it has one. `sent` is what its template ran before its query. */
export function analyseHooks(
  renderer: Renderer,
  warehouse: Warehouse,
  node: Node,
  own?: Asset,
  sent: readonly string[] = [],
): AnalysedHooks | undefined {
  const { dialect } = node.project.settings;
  const written = isEphemeral(node) ? [] : hooksOf(node);
  const ownWrites = [...new Set(sent)]
    .flatMap((sql) => readStatements(sql, dialect))
    .filter(({ action }) => action !== 'query' && action !== 'tune');
  // What a header does to its own session shows as a change of rows. What it does to a table does not.
  const header = readStatements(textOf(node.config.sql_header) ?? '', dialect);
  ownWrites.push(...header.filter(({ action, target }) => target !== undefined && action !== 'define'));
  if (written.length + ownWrites.length === 0) return undefined;

  const rendered = renderHooks(renderer, node, written, warehouse.factsFor(node, own));
  const analysis = new HookAnalysis(renderer, warehouse, node, own);
  const statements = [
    ...ownWrites.map((statement) => analysis.statement('before', statement)),
    ...rendered.scripts.flatMap(({ when, sql }) =>
      readStatements(sql, dialect).map((statement) => analysis.statement(when, statement)),
    ),
  ];
  // SQL that rests on an invented answer may not be what runs.
  if (rendered.unrendered || own?.status === 'partial') analysis.faults.length = 0;
  for (const fault of rendered.faults) analysis.fault(fault);
  const { unrendered: reason, uses: digest, variables } = rendered;
  return {
    hooks: {
      templates: written.map(({ sql }) => sql),
      statements,
      variables,
      ...(reason && { unrendered: { reason, digest } }),
    },
    faults: analysis.faults,
    tables: analysis.tables,
    consulted: [...rendered.consulted, ...analysis.tables.map(([id]) => id)],
    uses: rendered.uses,
  };
}

/** The body as its hooks leave it. */
export function withHookEffects(node: Node, parents: readonly Node[], body: Body, analysed: AnalysedHooks): Body {
  const { hooks, faults, tables, uses } = analysed;
  const afterwards = hooks.statements.filter(({ when }) => when === 'after');
  const table = afterwards.reduce((so, statement) => reshaped(node, so, statement), body);
  const mayAddColumns = afterwards.some(
    ({ action, mentions, text }) =>
      (action === 'unknown' || action === 'alter') &&
      mentions.includes(node.id) &&
      /\b(add|rename) column\b/i.test(text),
  );
  const others = tables.map(([id]) => id).filter((id) => id !== node.id && !parents.some((parent) => parent.id === id));
  return {
    ...(mayAddColumns ? withUnknownColumns(table) : table),
    hooks,
    problems: [...body.problems, ...faults],
    namedTables: [...new Set([...(body.namedTables ?? []), ...others])],
    code: [...body.code, uses],
  };
}
