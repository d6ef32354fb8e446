import type { Build, Problem } from '../../estate/index.js';
import { displayName, type Shape } from '../../sql/index.js';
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
  const missing = isClosed(shape) ? declared.filter(({ key }) => !shape.includes(key)) : [];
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
