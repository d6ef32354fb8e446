import type { CauseKind, Suspect } from '../answer.js';
import { type Inquiry, type Lead, type Symptom, WEIGHTS } from './inquiry.js';

/** Missing rows seldom raise a number, repeated rows seldom lower it, and only a missed run stops it. */
const FIT: Record<Symptom, Partial<Record<CauseKind, number>>> = {
  up: { 'missed-load': -40, 'partial-load': -40 },
  down: { 'fan-out': -30 },
  stale: { 'missed-load': 20, 'partial-load': -10, 'schema-change': -10, 'fan-out': -30, 'definition-change': -20 },
};
/** What is taken off for a table that only filters or joins, and feeds no value. */
const ROWS_ONLY = 18;
const LIKELY = 70;

/** The weightiest first; of equals, the earlier, and then the one further upstream. */
export function ranked({ leads, timelines, symptom }: Inquiry): Suspect[] {
  const order = [...timelines.keys()];
  const feedsValue = (id: string): boolean => {
    const stop = timelines.get(id)?.stop;
    return stop !== undefined && (stop.anyColumn || stop.values.size > 0);
  };
  // A count has no source of value, and then rows are all that there is.
  const hasValuePath = order.some((id) => timelines.get(id)?.role === 'load' && feedsValue(id));
  // A build that fails after a column that it reads has changed only shows that change.
  const breaks = (change: Lead, failure: Lead): boolean =>
    change.kind === 'schema-change' &&
    failure.run?.state === 'failed' &&
    change.at <= failure.at &&
    timelines.get(failure.asset)?.stop.inputs.has(change.asset) === true;
  const ownScore = ({ weight, kind, asset }: Lead): number =>
    weight + ((symptom && FIT[symptom][kind]) ?? 0) - (hasValuePath && !feedsValue(asset) ? ROWS_ONLY : 0);
  const scoreOf = (lead: Lead): number =>
    leads.some((change) => breaks(change, lead))
      ? WEIGHTS.incidental
      : Math.max(...[lead, ...leads.filter((failure) => breaks(lead, failure))].map(ownScore));
  return leads
    .map((lead) => ({ ...lead, weight: scoreOf(lead) }))
    .sort((a, b) => b.weight - a.weight || a.at.localeCompare(b.at) || order.indexOf(b.asset) - order.indexOf(a.asset))
    .map(({ weight, ...lead }) => ({ ...lead, confidence: weight >= LIKELY ? 'likely' : 'possible' }));
}
