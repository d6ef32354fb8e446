import { type Asset, type Build, type Column, type ColumnEdge, lineAt, type Problem } from '../../estate/index.js';
import { displayName, holdsStandIn, isAnyColumn, openColumnReads, type Shape } from '../../sql/index.js';
import { materializationOf } from '../passes/node-facts.js';
import { lineOf, recordsOf, textOf } from '../project/data.js';
import type { Node } from '../project/node.js';
import { declaredColumns, declaredKey, hasContract, isClosed } from './declared-columns.js';

/** What an enforced contract promises. Warehouses take keys on trust, so they are not among the checks. */
export function contractOf(node: Node): NonNullable<Build['contract']> {
  const { dialect } = node.project.settings;
  return recordsOf(node.properties.columns).flatMap((column) => {
    const key = declaredKey(column, dialect);
    if (key === undefined) return [];
    const type = textOf(column.data_type)?.toLowerCase().replace(/\s+/g, '');
    const checks = recordsOf(column.constraints)
      .filter((constraint) => constraint.type === 'not_null' || constraint.type === 'check')
      .map((constraint) => textOf(constraint.expression) ?? 'not null');
    return [{ name: displayName(key, dialect), ...(type && { type }), checks }];
  });
}

/** The materialisations under which dbt refuses to build a model that differs from its contract. */
const ENFORCING = ['table', 'view', 'incremental'];

/** A model that builds has just the columns of its enforced contract, whatever its query leaves open. */
export function withContractColumns<Body extends Pick<Asset, 'shape' | 'columns' | 'definition'>>(
  node: Node,
  body: Body,
): Body {
  const { shape, definition } = body;
  const materialized = materializationOf(node);
  if (isClosed(shape) || !hasContract(node) || !ENFORCING.includes(materialized)) return body;
  const { dialect } = node.project.settings;
  const promised = declaredColumns(node).map(({ key }) => key);
  const isWhole =
    promised.length > 0 && !recordsOf(node.properties.columns).some(({ name }) => textOf(name)?.includes('{{'));
  const query = definition.kind === 'query' ? definition.full : undefined;
  if (!isWhole || query?.plan === undefined) return body;

  const { plan, lines } = query;
  const inPlace = shape.flatMap((name) =>
    typeof name === 'string' ? [name] : promised.filter((key) => !shape.includes(key)),
  );
  // dbt fills a table in the contract's order, and a view is its query.
  const keys = [...new Set([...(materialized === 'view' ? [] : promised), ...inPlace])];
  const traced = new Map(body.columns.map((column) => [column.name, column]));
  const columns = keys.map((key): Column => {
    const name = displayName(key, dialect);
    const known = traced.get(name);
    if (known) return known;
    const reads = openColumnReads(plan, key).filter(({ table }) => table !== node.id && !holdsStandIn(table));
    const sources = reads.flatMap(({ table: asset, column, offset, guessed }): ColumnEdge[] => {
      if (holdsStandIn(column) && !isAnyColumn(column)) return [];
      const evidence = guessed || query.asked ? 'inferred' : 'parsed';
      const place = { file: node.location.file, line: lineAt(lines, offset) };
      return [{ asset, column: isAnyColumn(column) ? '*' : column, ...place, evidence }];
    });
    return { name, line: sources[0]?.line ?? node.location.line, sources };
  });
  return { ...body, shape: keys, columns, openParents: [] };
}

/** Compares the names of a model's columns with its enforced contract. */
export function contractProblems(node: Node, shape: Shape, severity: Problem['severity']): Problem[] {
  if (!hasContract(node) || (node.project.unreadProperties.length > 0 && node.propertiesFile === undefined)) return [];
  const declared = declaredColumns(node);
  const promised = new Set(declared.map(({ key }) => key));
  const file = node.propertiesFile ?? node.location.file;
  const broken = (key: string, line: number, fault: string, fix: string): Problem => {
    const column = displayName(key, node.project.settings.dialect);
    return {
      severity,
      code: 'broken-contract',
      file,
      line,
      message: `Column ${column} is ${fault}.`,
      fix,
      column,
      assets: [node.id],
    };
  };
  const missing = declared.filter(({ key }) =>
    shape.every((name) => (typeof name === 'string' ? name !== key : name.absent.includes(key))),
  );
  const extra = shape.filter((key) => typeof key === 'string').filter((key) => !promised.has(key));
  return [
    ...missing.map(({ key, line = 1 }) =>
      broken(key, line, 'in the contract, but not in the query', 'Select it, or take it out of the contract.'),
    ),
    ...extra.map((key) =>
      broken(
        key,
        lineOf(node.properties),
        'in the query, but not in the contract',
        'Add it to the contract, with its data_type.',
      ),
    ),
  ];
}
