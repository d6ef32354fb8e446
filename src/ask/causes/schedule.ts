/** Learns a job's weekly schedule from its runs, so that a weekend off is not taken for a missed run. */
import { DAY, HOUR, WEEK } from '../../runtime/durations.js';
import { summarise } from '../../runtime/index.js';

export const WEEKS_COMPARED = 5;
/** One week cannot tell a schedule from a run that was started by hand. */
const LEAST_HISTORY = 13 * DAY;
/** The share of its runs that a job with a schedule starts on time. */
const STEADY = 0.7;

/** A time at which a job is due. A run from `from` and before `until` is this one's, however late. */
export interface Slot {
  readonly due: number;
  readonly from: number;
  readonly until: number;
}

export const median = (values: readonly number[]): number | undefined => summarise(values)?.median;

/** Groups times of the week that lie within `width`, starting after the longest pause so that no group is cut in two. */
function clusters(times: readonly number[], width: number): number[][] {
  const phases = times.map((time) => time % WEEK).sort((a, b) => a - b);
  const pauses = phases.map((phase, index) => (phase - (phases.at(index - 1) ?? 0) + WEEK) % WEEK);
  const first = pauses.indexOf(pauses.reduce((a, b) => Math.max(a, b)));
  const groups: number[][] = [];
  for (const phase of [...phases.slice(first), ...phases.slice(0, first).map((each) => each + WEEK)]) {
    const last = groups.at(-1);
    if (last && phase - (last[0] ?? 0) <= width) last.push(phase);
    else groups.push([phase]);
  }
  return groups;
}

/** The slots after `after` and up to `upTo`. Undefined when the runs before, oldest first, show no steady schedule. */
export function slotsBetween(allTimes: readonly number[], after: number, upTo: number): Slot[] | undefined {
  const times = allTimes.filter((time) => time <= after && time > after - WEEKS_COMPARED * WEEK);
  const [first = after] = times;
  const gap = median(times.slice(1).map((time, index) => time - (times[index] ?? time)));
  if (!gap || after - first < LEAST_HISTORY) return undefined;
  const [onTime, early] = [Math.min(gap / 4, 3 * HOUR), Math.min(gap / 2, 12 * HOUR)];

  const regular = clusters(times, 2 * onTime).flatMap((group) => {
    const phase = median(group) ?? 0;
    const chances = Math.floor((after - phase) / WEEK) - Math.floor((first - onTime - phase) / WEEK);
    return group.length > Math.max(1, chances / 2) ? [{ phase: phase % WEEK, runs: group.length }] : [];
  });
  if (regular.reduce((sum, { runs }) => sum + runs, 0) < STEADY * times.length) return undefined;

  const dues: number[] = [];
  for (let week = Math.floor(after / WEEK) * WEEK; week <= upTo + WEEK; week += WEEK)
    dues.push(...regular.map(({ phase }) => week + phase));
  return dues
    .sort((a, b) => a - b)
    .map((due, index) => ({ due, from: due - early, until: (dues[index + 1] ?? Infinity) - early }))
    .filter(({ due }) => due > after && due <= upTo);
}

/** The slots that a job would have had in a period, when it has not run since over a week before. */
export function lapsedSlots(times: readonly number[], after: number, upTo: number): Slot[] | undefined {
  const last = times.findLast((time) => time <= upTo);
  if (last === undefined || last > after - WEEK) return undefined;
  const slots = slotsBetween(times, last, upTo)?.filter(({ due }) => due > after);
  return slots?.length ? slots : undefined;
}
