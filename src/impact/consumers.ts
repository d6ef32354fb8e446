import { type Consumer, lacks, type Problem, sameName } from '../estate/index.js';
import { UNLISTED } from './difference.js';
import { faultsOf, introduced } from './faults.js';
import type { ConsumerEffect, ModelEffect } from './impact.js';
import type { Revision } from './revision.js';

/** What stops a consumer from running against one revision. */
function faultsAgainst(consumer: Consumer, { assets }: Revision): Problem[] {
  const missing = consumer.reads.flatMap(({ asset: id, columns = [] }) => {
    const asset = assets.get(id);
    if (!asset) return [];
    return columns
      .filter((column) => lacks(asset, column))
      .map((column): Problem => {
        const message = `Column \`${column}\` does not exist in \`${asset.name}\`.`;
        const fix = `Keep the column, or update the ${consumer.kind.replace('-', ' ')}.`;
        return { ...consumer.location, severity: 'fault', code: 'missing-column', message, fix, column, assets: [id] };
      });
  });
  const own = faultsOf(consumer.problems);
  return [...own, ...introduced(own, missing)];
}

/** An exposure reads a table by its name, which `ref` does not keep up to date for it. */
function lostRelations(consumer: Consumer, read: readonly ModelEffect[]): Problem[] {
  if (consumer.kind !== 'exposure') return [];
  return read.flatMap(({ id, movedFrom }): Problem[] => {
    if (movedFrom === undefined) return [];
    const message = `It reads \`${movedFrom}\`, which dbt will no longer build.`;
    const fix = 'Point it at the new relation, or keep the old name with an alias.';
    return [{ ...consumer.location, severity: 'fault', code: 'relation-moved', message, fix, assets: [id] }];
  });
}

function consumerEffect(
  before: Consumer | undefined,
  after: Consumer,
  base: Revision,
  head: Revision,
  effects: ReadonlyMap<string, ModelEffect>,
): ConsumerEffect[] {
  // A dangling ref is no longer among its reads.
  const lost = (before?.reads ?? []).filter(
    ({ asset }) => !head.assets.has(asset) && faultsOf(after.problems).length > 0,
  );
  const reached = [...after.reads, ...lost].flatMap(({ asset, columns }) => {
    const effect = effects.get(asset);
    if (!effect || effect.presence === 'created') return [];
    const readsAny = columns === undefined || columns.includes(UNLISTED);
    const among = (changed: readonly string[]): string[] =>
      changed.filter((name) => readsAny || name === UNLISTED || columns.some((column) => sameName(column, name)));
    const [values, removed] = [among(effect.values), among(effect.removed)];
    const changes = effect.rows || values.length + removed.length > 0;
    const touched = changes || effect.unknown || effect.fails || effect.movedFrom !== undefined;
    return touched
      ? [
          {
            effect,
            changes,
            mayLose: readsAny && removed.length > 0,
            columns: effect.rows && !readsAny ? [...columns] : [...removed, ...values],
          },
        ]
      : [];
  });
  const faults = [
    ...introduced(before ? faultsAgainst(before, base) : [], faultsAgainst(after, head)),
    ...(before
      ? lostRelations(
          after,
          reached.map(({ effect }) => effect),
        )
      : []),
  ];
  const unknown = reached.some(({ effect }) => effect.unknown || effect.fails);
  const changes = reached.some((read) => read.changes);
  if (faults.length === 0 && !changes && !unknown) return [];

  const { id, name, kind, type, location, evidence, owners, url } = after;
  const effect =
    faults.length > 0
      ? 'breaks'
      : reached.some(({ mayLose }) => mayLose)
        ? 'may-break'
        : changes
          ? 'changes'
          : 'unknown';
  const reads = reached.map((read) => ({ asset: read.effect.id, rows: read.effect.rows, columns: read.columns }));
  return [{ id, name, kind, type, location, evidence, owners, url, effect, faults, reads }];
}

export function consumerEffects(
  base: Revision,
  head: Revision,
  effects: ReadonlyMap<string, ModelEffect>,
): ConsumerEffect[] {
  const earlier = new Map(base.estate.consumers.map((consumer) => [consumer.id, consumer]));
  return head.estate.consumers.flatMap((after) => consumerEffect(earlier.get(after.id), after, base, head, effects));
}
