import { type Asset, edgesOf, inputsOf } from '../estate/index.js';
import { UNLISTED } from './difference.js';
import type { ModelEffect } from './impact.js';

const changedColumns = ({ values, added, removed }: ModelEffect): string[] => [...values, ...removed, ...added];

/** The affected inputs of `sides`, a model's two versions, and the changed columns that it reads from each. */
export function arrivesVia(sides: readonly Asset[], effects: ReadonlyMap<string, ModelEffect>): ModelEffect['via'] {
  const edges = sides.flatMap(edgesOf);
  const sought = sides.flatMap(({ problems }) => problems.flatMap(({ column }) => column ?? []));
  return [...new Set(sides.flatMap(inputsOf))].flatMap((asset) => {
    const effect = effects.get(asset);
    if (!effect) return [];
    const own = edges.filter((edge) => edge.asset === asset);
    const read = new Set([...own.map(({ column }) => column), ...sought]);
    const columns = changedColumns(effect).filter((column) => read.has(column) || read.has(UNLISTED));
    if (columns.length === 0 && !effect.rows && !effect.unknown && !effect.fails && effect.presence === 'kept')
      return [];
    const used = own.filter(({ column }) => columns.includes(column));
    const guessed = used.length > 0 && used.every(({ evidence }) => evidence === 'inferred');
    return [
      {
        asset,
        columns,
        evidence: guessed ? 'inferred' : own.length > 0 || sides.some(isParsed) ? 'parsed' : 'declared',
      },
    ];
  });
}

const isParsed = ({ definition }: Asset): boolean => definition.kind === 'query' && definition.full.plan !== undefined;
