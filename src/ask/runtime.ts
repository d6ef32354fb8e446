import { DAY, WEEK } from '../runtime/durations.js';
import {
  compareRuns,
  compareVersions,
  describeEra,
  erasOf,
  type MatchedRun,
  productionRuns,
  versionAtPlace,
  type VersionComparison,
} from '../runtime/index.js';
import { dayIn, timeOf } from './calendar.js';
import { changeOf, firstRunOf } from './changes.js';
import { executions, versionsOf, withVersions } from './executions.js';
import type { OperationOf } from './operation.js';
import { NOT_INDEXED, type OperationResult } from './outcome.js';
import type { Site } from './sites.js';
import { noSuchPoint, placeOfPoint } from './versions.js';
import type { World } from './world.js';

const VERSIONS_LISTED = 5;
const COSTS = ['bytesScanned', 'duration', 'credits'] as const;
/** With no day given, a version older than this does not explain what has happened lately. */
const RECENT = 30 * DAY;

/** The runs from `split` on against those before, whichever version they ran. */
function compareAround(
  world: World,
  asset: string,
  all: readonly MatchedRun[],
  split: number,
): VersionComparison | undefined {
  const runs = productionRuns(all);
  const [before, after] = [runs.filter((run) => run.startedAt < split), runs.filter((run) => run.startedAt >= split)];
  if (before.length === 0 || after.length === 0) return undefined;
  const day = dayIn(split, world.timezone);
  const older = describeEra({ label: `runs before ${day}`, runs: before });
  return {
    asset,
    older,
    newer: describeEra({ label: `runs since ${day}`, runs: after }),
    ...compareRuns(before, after),
  };
}

const hasMoved = (comparison: VersionComparison | undefined): boolean =>
  Object.values(comparison?.metrics ?? {}).some(({ change }) => change !== 'unchanged');

/** The latest step between versions that moved the cost, which harmless versions may since have followed. */
function lastCostlyStep(
  asset: string,
  runs: readonly MatchedRun[],
  ran: readonly number[],
): VersionComparison | undefined {
  const steps = ran
    .slice(1, VERSIONS_LISTED)
    .map((older, index) => compareVersions(asset, runs, [older, ran[index] ?? older]));
  const isCostly = (step?: VersionComparison) =>
    COSTS.some((metric) => (step?.metrics[metric]?.change ?? 'unchanged') !== 'unchanged');
  const latest = compareVersions(asset, runs);
  return [latest, ...steps].find(isCostly) ?? latest;
}

export async function runtime(
  world: World,
  site: Site,
  { from, to }: OperationOf<'runtime'>,
): Promise<OperationResult> {
  const { past, now, timezone } = world;
  const { asset, key, node } = site;
  const until = Math.min(now, timeOf(to ?? '', timezone, 'end') ?? now);
  const jobs = await versionsOf(world, asset);
  const recorded = (asset ?? key) ? await world.runs(asset ?? { dataset: key ?? '' }, 0, until) : [];
  const runs = await withVersions(world, jobs, recorded);
  const eras = erasOf(runs);

  const numbers: number[] = [];
  for (const point of new Set([from, to])) {
    if (point === undefined || timeOf(point, timezone, 'end') !== undefined) continue;
    const place = past && (await placeOfPoint(world, past, { site }, point, 'end'));
    const version = past && versionAtPlace(jobs, await past.places(), place ?? -1);
    if (!version) return noSuchPoint(point);
    numbers.push(version.number);
  }
  const [one, given] = numbers;
  const ran = eras.flatMap(({ version }) => version ?? []);
  const other =
    given ?? (from !== undefined && from !== to && one !== ran[0] ? ran[0] : ran.find((number) => number < (one ?? 0)));
  const byVersion =
    one === undefined ? lastCostlyStep(node.asset, runs, ran) : compareVersions(node.asset, runs, [one, other ?? 0]);

  // Data grows and warehouses are resized, so a job can slow down with no new version.
  const split = timeOf(from ?? '', timezone, 'start');
  const isExplained =
    one !== undefined ||
    (hasMoved(byVersion) && (byVersion?.newer.firstRun ?? 0) >= (split ?? until - RECENT + WEEK) - WEEK);
  const byTime = isExplained ? undefined : compareAround(world, node.asset, runs, split ?? until - WEEK);
  const comparison = (hasMoved(byTime) ? byTime : byVersion) ?? byTime ?? null;

  const lastVersionBy = (time = 0) => runs.find((run) => run.startedAt === time)?.version ?? 0;
  const [older, newer] = [lastVersionBy(comparison?.older.lastRun), lastVersionBy(comparison?.newer.lastRun)];
  const inOrder = await withVersions(world, jobs, executions(recorded));
  const between = jobs.filter(({ number }) => number > older && number <= newer);
  const changes = asset ? between.map((job) => changeOf(asset, job, firstRunOf(inOrder, job.number))) : [];
  return {
    facts: {
      intent: 'runtime',
      subject: node,
      comparison,
      changes,
      history: eras.slice(0, VERSIONS_LISTED).map(describeEra),
    },
    notes: past ? [] : [NOT_INDEXED],
  };
}
