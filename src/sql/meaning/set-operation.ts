import { itemAt, type SetNode } from '../plan.js';
import type { Evaluation } from './frame.js';
import { byId, idsOf, type Relation, single, type Symbols, type Value } from './symbols.js';

/** `branch` with its columns in the order of the result's. */
function align(symbols: Symbols, node: SetNode, branch: Relation, position: number): Relation {
  const values = node.picks.map((picks, index): Value => {
    const pick = itemAt(picks, position);
    if (typeof pick === 'number') return itemAt(branch.values, pick);
    if (pick.length === 0) return { id: symbols.id('literal null') };
    const candidates = pick.map((candidate) => itemAt(branch.values, candidate));
    const name = itemAt(node.shape, index);
    return { id: symbols.id(`one of ${index} ${typeof name === 'string' ? name : ''}`, idsOf(candidates)) };
  });
  return { ...branch, values };
}

export function evaluateSet({ symbols, reading }: Evaluation, node: SetNode, given: readonly Relation[]): Relation {
  const branches = given.map((branch, position) => align(symbols, node, branch, position));
  if (node.operator !== 'union') {
    const parts = branches.flatMap(({ rows, values }) => [symbols.rows(rows), ...idsOf(values)]);
    return symbols.seal(itemAt(branches, 0), symbols.atom(`${node.operator} ${node.all}`, parts));
  }
  const rowsOf = ({ rows }: Relation): string => symbols.rows(rows);
  const ordered = (reading === 'mirrored' ? branches.reverse() : branches).sort((a, b) => byId(rowsOf(a), rowsOf(b)));
  const atom = symbols.atom('union', ordered.map(rowsOf));
  const values = node.shape.map((_, index) => ({
    id: symbols.id('union', [atom, ...ordered.map((branch) => itemAt(branch.values, index).id)]),
  }));
  const orders = ordered.map(({ order }) => order ?? '');
  const union = {
    rows: single(atom),
    order: orders.some(Boolean) ? symbols.atom('union order', orders) : undefined,
    values,
  };
  return node.all ? union : symbols.distinct(union);
}
