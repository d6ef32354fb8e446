/** What deploying does to the tables that keep their rows between runs. */
import { type Asset, type Estate, queriesOf } from '../estate/index.js';
import { normaliseSql } from '../sql/index.js';
import type { KeptTable, ModelEffect } from './impact.js';

const isIncremental = (asset: Asset | undefined): boolean => asset?.build?.materialized === 'incremental';

/** When only `is_incremental()` or the way rows are merged changes, a rebuild would give the rows already there. */
function onlyLaterRunsChange(before: Asset, after: Asset, effect: ModelEffect, { dialect }: Estate): boolean {
  if (effect.via.length > 0) return false;
  const [was, is] = [before, after].map((asset) => normaliseSql(queriesOf(asset)[0]?.sql ?? '', dialect));
  const keyOf = ({ build }: Asset): string => String(build?.uniqueKey);
  return was === is && (!isIncremental(before) || keyOf(before) === keyOf(after));
}

function historyOf(before: Asset, after: Asset, effect: ModelEffect, head: Estate): KeptTable['history'] {
  const changes = effect.rows || effect.values.length > 0;
  if (changes && !onlyLaterRunsChange(before, after, effect, head)) return 'outdated';
  return effect.unknown ? 'unknown' : 'current';
}

export function keptTable(
  before: Asset | undefined,
  after: Asset,
  effect: ModelEffect,
  head: Estate,
): KeptTable | undefined {
  // dbt builds a table from nothing when it is new, has a new name, or was a view.
  const existed =
    before && effect.movedFrom === undefined && !['view', 'ephemeral'].includes(before.build?.materialized ?? '');
  if (!existed) return undefined;
  const { id, name, added, removed } = effect;
  const reshaped = added.length + removed.length > 0;
  const facts = { id, name, added, removed };
  if (after.kind === 'seed') {
    const retyped =
      effect.values.length > 0 && after.columns.some(({ type }, index) => type !== before.columns[index]?.type);
    return reshaped || retyped ? { ...facts, kind: 'seed', history: 'current', refresh: 'needed' } : undefined;
  }
  const history = historyOf(before, after, effect, head);
  if (after.kind === 'snapshot')
    return reshaped || history !== 'current' ? { ...facts, kind: 'snapshot', history, refresh: 'never' } : undefined;
  if (!isIncremental(after) || after.build?.fullRefresh === true) return undefined;
  const needed = reshaped || history === 'outdated';
  const refresh = !needed ? 'not-needed' : after.build?.fullRefresh === false ? 'refused' : 'needed';
  return { ...facts, kind: 'incremental', onSchemaChange: after.build?.onSchemaChange ?? 'ignore', history, refresh };
}
