/** Row counts, each compared with the same time in earlier weeks. */
import type { Summary } from '../../impact/index.js';
import { HOUR, WEEK } from '../../runtime/durations.js';
import { type MatchedRun, succeeded, summarise } from '../../runtime/index.js';
import { median, type Slot, WEEKS_COMPARED } from './schedule.js';
import { arrival, type Timeline } from './timeline.js';

const WEEKS_BACK = Array.from({ length: WEEKS_COMPARED }, (_, index) => (index + 1) * WEEK);
/** The share of a shortfall that later loads must bring on top of their own to have made up for it. */
const CAUGHT_UP = 0.75;

const STEPS_COMPARED = 14;
/** How many times the largest recent step a rise must be, and the least that counts. */
const [NOISE_MARGIN, LEAST_RISE] = [1.5, 0.02];

export interface LoadedBatch {
  readonly runs: readonly MatchedRun[];
  /** Undefined when a run did not count its rows. */
  readonly rows?: number;
  /** Undefined with fewer than two earlier weeks to go by. */
  readonly usual?: Summary;
}

function rowsOf(runs: readonly MatchedRun[]): number | undefined {
  return runs.every(({ rows }) => rows !== undefined) ? runs.reduce((sum, { rows = 0 }) => sum + rows, 0) : undefined;
}

/** What the loads of one slot had brought by the time they were read. */
export function batchOf({ role, builds, period }: Timeline, { from, until }: Omit<Slot, 'due'>): LoadedBatch {
  const end = Math.min(until, period.due + 1);
  const within = (back: number) =>
    builds.filter((run) => arrival(role, run) + back >= from && arrival(role, run) + back < end);
  const earlier = WEEKS_BACK.map(within).flatMap((runs) => (runs.length > 0 ? (rowsOf(runs) ?? []) : []));
  return { runs: within(0), rows: rowsOf(within(0)), usual: earlier.length > 1 ? summarise(earlier) : undefined };
}

/** Whether the loads after a slot brought what it lacked. */
export function isMadeUp(timeline: Timeline, slot: Omit<Slot, 'due'>): boolean {
  const { rows, usual } = batchOf(timeline, slot);
  if (rows === undefined || !usual) return false;
  const later = (timeline.slots ?? []).filter(({ from }) => from > slot.from).map((each) => batchOf(timeline, each));
  const surplus = later.map((batch) => Math.max(0, (batch.rows ?? 0) - (batch.usual?.median ?? Infinity)));
  return surplus.some((extra) => extra > 0 && extra >= CAUGHT_UP * (usual.median - rows));
}

export interface Growth {
  readonly before: number;
  readonly after: number;
  /** After over before, less what the day of the week explains. */
  readonly ratio: number;
}

/** How a run's count compares with that of the run before it. A full refresh is not compared with an incremental run. */
export function growthAt(
  all: readonly MatchedRun[],
  run: MatchedRun,
  countOf = ({ rows }: MatchedRun) => rows,
): Growth | undefined {
  const runs = all.filter(
    (other) =>
      succeeded(other) && (other.mode ?? run.mode) === (run.mode ?? other.mode) && countOf(other) !== undefined,
  );
  const previous = runs.findLast(({ startedAt }) => startedAt < run.startedAt);
  const [before, after] = [previous && countOf(previous), countOf(run)];
  if (!previous || !before || after === undefined) return undefined;
  const usual = ({ startedAt }: MatchedRun) =>
    median(
      WEEKS_BACK.flatMap((back) => {
        const distance = (other: MatchedRun) => Math.abs(other.startedAt + back - startedAt);
        const [nearest] = runs
          .filter((other) => distance(other) <= 12 * HOUR)
          .sort((a, b) => distance(a) - distance(b));
        return (nearest && countOf(nearest)) ?? [];
      }),
    );
  const [usualBefore, usualAfter] = [usual(previous), usual(run)];
  return { before, after, ratio: after / before / (usualBefore && usualAfter ? usualAfter / usualBefore : 1) };
}

/** Whether a run's rows rose by clearly more than they have lately moved from one run to the next. */
export function outgrowsNoise(runs: readonly MatchedRun[], run: MatchedRun): boolean {
  const growth = growthAt(runs, run);
  const earlier = runs.flatMap(({ startedAt, rows }) => (startedAt < run.startedAt && rows ? [rows] : []));
  const steps = earlier.slice(1).map((rows, index) => Math.abs(rows / (earlier[index] ?? rows) - 1));
  if (!growth || steps.length < STEPS_COMPARED / 2) return false;
  const noise = Math.max(LEAST_RISE, NOISE_MARGIN * Math.max(...steps.slice(-STEPS_COMPARED)));
  return Math.min(growth.ratio, growth.after / growth.before) > 1 + noise;
}
