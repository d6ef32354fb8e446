/** An edit that changes nothing under the analysed settings may still do so under production's, so it is unknown. */
import {
  type Asset,
  hasPlan,
  missingFrom,
  type Problem,
  queriesOf,
  type Untaken,
  type Variable,
} from '../estate/index.js';
import { displayName } from '../sql/index.js';
import { type Aspect, aspectFinder, ROWS } from './aspects.js';
import type { ModelEffect } from './impact.js';
import type { Revision } from './revision.js';

export const UNTAKEN = {
  severity: 'gap',
  code: 'branch-not-taken',
  fix: 'Review it by hand, or analyse it with a `target`, `env` or `vars` in .callisto.yml under which it runs.',
} as const;

export const ELSEWHERE = 'under another target, engine, environment, var, flag or date';

/** The arms of its own template, and the Jinja in its config. */
export function untakenGaps(before: Asset, after: Asset): Problem[] {
  if (before.untaken === after.untaken || !hasPlan(before) || !hasPlan(after)) return [];
  const moved = before.relation !== after.relation;
  const firstNew = ({ untaken = [] }: Asset, other: Asset): Untaken | undefined =>
    missingFrom(untaken, other.untaken ?? [], ({ digest }) => digest).find(
      ({ namesRelation }) => !(namesRelation && moved),
    );
  const come = firstNew(after, before);
  const changed = come ?? firstNew(before, after);
  if (!changed) return [];
  const { file, line } = come ?? after.location;
  return [{ file, line, ...UNTAKEN, message: `${changed.what} changed, and may do something else ${ELSEWHERE}.` }];
}

/** Says how the two differ, as in "depends on the var `b` in place of the var `a`". */
export function variableChange(before: readonly Variable[], after: readonly Variable[]): string | undefined {
  const onlyIn = (some: readonly Variable[], others: readonly Variable[]) => {
    const known = new Set(others.map(({ digest }) => digest));
    return some.filter(({ digest }) => !known.has(digest));
  };
  const [lost, gained] = [onlyIn(before, after), onlyIn(after, before)];
  const isEdited = ({ name }: Variable) => gained.some((other) => other.name === name);
  const gone = lost.find((variable) => variable.counts !== 'edit' && !isEdited(variable));
  const come = gained.find(({ counts, name }) => counts === 'any' && !lost.some((other) => other.name === name));
  if (gone && come) return `depends on ${come.name} in place of ${gone.name}`;
  if (gone ?? come) return gone ? `no longer depends on ${gone.name}` : `now depends on ${come?.name}`;
  const edited = lost.find(isEdited);
  return edited && `depends on ${edited.name}, which changed`;
}

function variablesByAspect(asset: Asset): Map<Aspect, Variable[]> {
  const found = new Map<Aspect, Variable[]>();
  for (const query of queriesOf(asset)) {
    if (!query.varying) continue;
    const aspectsAt = aspectFinder(asset, query);
    for (const span of query.varying)
      for (const aspect of aspectsAt(span)) found.set(aspect, [...(found.get(aspect) ?? []), ...span.variables]);
  }
  return found;
}

function variablesOfInputs(asset: Asset, { assets }: Revision): Set<string> {
  const queries = asset.parents.flatMap((id) => assets.get(id) ?? []).flatMap(queriesOf);
  return new Set(
    queries.flatMap(({ varying = [] }) => varying.flatMap(({ variables }) => variables.map(({ digest }) => digest))),
  );
}

/** Where the rows or a column are equal only for the values that these settings give a var, the target or the clock. */
export function varyingGaps(
  before: Asset,
  after: Asset,
  effect: ModelEffect,
  base: Revision,
  head: Revision,
): Problem[] {
  if (effect.rows || before.codeDigest === after.codeDigest || !hasPlan(before) || !hasPlan(after)) return [];
  const [was, is] = [variablesByAspect(before), variablesByAspect(after)];
  const [oldInputs, newInputs] = [variablesOfInputs(before, base), variablesOfInputs(after, head)];
  // One that moves between a model and its parent is still read.
  const stays = ({ digest }: Variable) => oldInputs.has(digest) === newInputs.has(digest);
  const reported = new Set([...effect.values, ...effect.added, ...effect.removed]);
  for (const aspect of new Set([...was.keys(), ...is.keys()])) {
    const column = displayName(aspect, head.estate.dialect);
    const change = reported.has(column)
      ? undefined
      : variableChange(was.get(aspect)?.filter(stays) ?? [], is.get(aspect)?.filter(stays) ?? []);
    if (change === undefined) continue;
    const message = `${aspect === ROWS ? 'It' : `\`${column}\``} ${change}, so it may differ ${ELSEWHERE}.`;
    const line = after.columns.find(({ name }) => name === column)?.line ?? after.location.line;
    return [{ file: after.location.file, line, ...UNTAKEN, message }];
  }
  return [];
}
