import { executions, type Site } from '../ask/index.js';
import { InputError } from '../errors/input.js';
import { placesIn } from '../history/index.js';
import { assetRuns, isTrialDataset, type RunSubject, versionedRuns, versionsThatRan } from '../history/runs/index.js';
import { DAY } from '../runtime/durations.js';
import { compareVersions, firstRuns, jobLabel, matchRuns, METRICS, productionRuns, typical } from '../runtime/index.js';
import { busiestJobs, prunedBefore } from '../store/index.js';
import { metricSeries, sourceSeries } from './series.js';
import type { JobHistory, JobSummary } from './shapes.js';
import { siteOf, type View } from './view.js';

export interface JobRequest {
  readonly asset: string;
  readonly days: number;
  /** The numbers of two versions; by default the last two that ran. */
  readonly compare?: readonly [number, number];
}

/** A chart is about as many pixels wide. */
const RUNS_DRAWN = 2000;
const LISTED_DAYS = 30;
const JOBS_LISTED = 40;
const RUNS_SUMMARISED = 60;

function subjectOf({ sites }: View, { node, asset, key }: Site): RunSubject {
  const { dialect } = sites.graph;
  if (asset) return { ...asset, dialect };
  if (key === undefined) throw new InputError(`\`${node.name}\` only reads data, so it has no runs.`);
  return { id: node.asset, name: '', relation: '', dataset: key, dialect };
}

/** One job's production runs over a period, with the versions that they ran. */
export async function jobHistory(view: View, { asset, days, compare }: JobRequest): Promise<JobHistory> {
  const { store, history, time: to } = view;
  const site = await siteOf(view, asset);
  const subject = subjectOf(view, site);
  const since = to - days * DAY;
  const recorded = await assetRuns(store, subject, { since, until: to + 1, limit: RUNS_DRAWN });
  const oldestKept = recorded[RUNS_DRAWN - 1];
  const from = oldestKept?.startedAt ?? since;

  const { versions, runs: ofVersions } = await versionedRuns(store, history, subject, compare);
  const places = await placesIn(history);
  const runs = matchRuns(versions, recorded.slice(0, RUNS_DRAWN), places);
  const successes = productionRuns(runs);
  const firsts = firstRuns([...ofVersions, ...runs]);
  const horizon = await prunedBefore(store, 'runs');
  return {
    job: site.node,
    from,
    to,
    cut: oldestKept !== undefined,
    series: metricSeries(successes),
    sources: sourceSeries(successes),
    failures: executions(runs).flatMap(({ state, startedAt }) => (state === 'failed' ? [startedAt] : [])),
    boundaries: versions.flatMap(({ number, commit }) => {
      // The oldest run that retention has left need not be the first.
      const first = commit.time < horizon ? undefined : firsts.get(number);
      if (!first || first.startedAt < from || first.startedAt > to) return [];
      const inferred = first.matchedBy === 'inferred';
      return [{ label: jobLabel({ number }), number, commit, at: first.startedAt, inferred }];
    }),
    versions: versionsThatRan(versions, ofVersions),
    comparison: compareVersions(asset, ofVersions, compare),
  };
}

async function summariseJob(view: View, site: Site): Promise<JobSummary[]> {
  const runs = await assetRuns(view.store, subjectOf(view, site), { until: view.time + 1, limit: RUNS_SUMMARISED });
  const last = executions(runs).at(-1);
  if (!last) return [];
  const successes = productionRuns(runs);
  return [
    {
      job: site.node,
      lastRun: { startedAt: last.startedAt, state: last.state, job: last.job },
      typical: Object.fromEntries(METRICS.map((metric) => [metric, typical(successes, metric)?.median])),
      durations: metricSeries(successes).duration?.points.map(({ value }) => value) ?? [],
    },
  ];
}

/** The jobs that ran longest in the last thirty days, in all. */
export async function listJobs(view: View): Promise<{ jobs: JobSummary[]; more: boolean }> {
  const { entries } = await view.directory();
  const ids = new Map(entries.flatMap(({ asset, name }) => [asset, name].map((node) => [node, asset] as const)));
  const sites = new Map<string, Site>();
  for (const { dataset, node } of await busiestJobs(view.store, [...ids.keys()], view.time - LISTED_DAYS * DAY)) {
    const written = dataset === undefined ? undefined : await view.sites.ofDataset(dataset);
    const site = written?.asset ? written : ((await view.sites.byId(ids.get(node ?? '') ?? '')) ?? written);
    if (site?.key !== undefined && (site.asset || !isTrialDataset(site.key))) sites.set(site.node.asset, site);
    if (sites.size > JOBS_LISTED) break;
  }
  const jobs: JobSummary[] = [];
  for (const site of [...sites.values()].slice(0, JOBS_LISTED)) jobs.push(...(await summariseJob(view, site)));
  return { jobs, more: sites.size > JOBS_LISTED };
}
