/** How a change reaches assets other than through `ref`: by a table that a hook writes, or a function that SQL calls. */
import { type Asset, type Estate, inputsOf, isBuilt, keepsRows, type Problem, queriesOf } from '../estate/index.js';
import { type DialectName, type Meaning, type Symbols, tokensOf } from '../sql/index.js';
import { type Aspect, aspectFinder, ROWS } from './aspects.js';
import type { ModelEffect } from './impact.js';
import { withOtherRows, withOtherValues } from './stored-meaning.js';

export interface Indirect {
  /** The ids of the assets to which a hook may now write something else. */
  readonly rewritten: ReadonlySet<string>;
  /** The bare names, in lower case, of the functions that may now give something else. */
  readonly functions: ReadonlySet<string>;
  /** By asset, what else makes it unknown. */
  readonly gaps: ReadonlyMap<string, readonly Problem[]>;
}

export const NOTHING_INDIRECT: Indirect = { rewritten: new Set(), functions: new Set(), gaps: new Map() };

export const mayAlterTable = ({
  rows,
  values,
  added,
  removed,
  presence,
  movedFrom,
  unknown,
  fails,
}: ModelEffect): boolean =>
  rows ||
  unknown ||
  fails ||
  presence !== 'kept' ||
  movedFrom !== undefined ||
  values.length + added.length + removed.length > 0;

/** Names written in SQL can close a cycle, and then a reader is compared before the table that it reads. */
export function doubtedCycles({ assets }: Estate, effects: ReadonlyMap<string, ModelEffect>): [string, Problem][] {
  const later = new Map(
    [...effects].filter(([, effect]) => isBuilt(effect) && effect.presence !== 'deleted' && mayAlterTable(effect)),
  );
  return assets.flatMap((asset): [string, Problem][] => {
    later.delete(asset.id);
    const [input] = inputsOf(asset).flatMap((id) => later.get(id) ?? []);
    if (!input) return [];
    const message = `It reads \`${input.name}\`, which may change and which depends on it in turn, so a later run may differ.`;
    return [[asset.id, { ...asset.location, severity: 'gap', code: 'not-analysed', message }]];
  });
}

/** Where `sql` calls one of the functions. */
export function callsIn(sql: string, functions: ReadonlySet<string>, dialect: DialectName) {
  const lower = functions.size > 0 ? sql.toLowerCase() : '';
  if (![...functions].some((name) => lower.includes(name))) return [];
  const tokens = tokensOf(sql, dialect) ?? [];
  // BigQuery quotes a whole dotted name.
  const isCall = ({ text }: { text: string }, index: number) =>
    functions.has(text.toLowerCase().replace(/^.*\./, '')) && tokens[index + 1]?.key === '(';
  return tokens.filter(isCall);
}

/** The rows and columns of `asset` that change for no reason in its own SQL or inputs. */
export function indirectAspects(asset: Asset, { rewritten, functions }: Indirect, dialect: DialectName): Set<Aspect> {
  if (functions.size === 0) return new Set(rewritten.has(asset.id) ? [ROWS] : []);
  const inHooks = asset.hooks?.statements.some(
    ({ action, text }) => action !== 'define' && callsIn(text, functions, dialect).length > 0,
  );
  const aspects = queriesOf(asset).flatMap((query) => {
    const calls = callsIn(query.sql, functions, dialect);
    return calls.length > 0 ? calls.flatMap(aspectFinder(asset, query)) : [];
  });
  const isRows = rewritten.has(asset.id) || inHooks === true || (aspects.length > 0 && keepsRows(asset));
  return new Set(isRows ? [ROWS] : aspects);
}

export function withIndirectChanges(symbols: Symbols, meaning: Meaning, aspects: ReadonlySet<Aspect>): Meaning {
  if (aspects.has(ROWS)) return withOtherRows(symbols, meaning, []);
  return aspects.size > 0 ? withOtherValues(symbols, meaning, (key) => (aspects.has(key) ? '' : undefined)) : meaning;
}
