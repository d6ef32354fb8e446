import type { Asset } from '../estate/index.js';
import type { Meaning, Symbols } from '../sql/index.js';
import { seedMeaning } from './stored-meaning.js';

/**
 * What a seed means on the head, in the base's terms. Its rows are the same when their order alone differs,
 * or when there are as many and the first column that both sides have is untouched.
 */
export function revisedSeed(symbols: Symbols, before: Asset, was: Meaning, after: Asset): Meaning | undefined {
  if (before.definition.kind !== 'seed' || after.definition.kind !== 'seed') return undefined;
  const [old, now] = [before.definition.content, after.definition.content];
  if (old.unordered === now.unordered) return was;
  const key = now.columns.indexOf(old.columns[0] ?? '');
  return seedMeaning(symbols, after, now, Math.max(key, 0));
}
