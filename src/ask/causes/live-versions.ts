import { DAY } from '../../runtime/durations.js';
import type { ColumnVersion, JobVersion, MatchedRun } from '../../runtime/index.js';
import { firstRunOf } from '../changes.js';
import type { Past } from '../world.js';
import type { Timeline } from './timeline.js';

/** With no run to go by, a merge may have waited over a weekend. */
const DEPLOY_LAG = 3 * DAY;
/** Versions that went live this long before the period are mentioned. */
const JUST_BEFORE = 3 * DAY;

/** A job version near the period, and what it did to the path. */
export interface Candidate {
  readonly timeline: Timeline;
  readonly job: JobVersion;
  /** `unproven`: it was merged in or just before the period, and no run shows when it went live. */
  readonly timing: 'before' | 'during' | 'unproven' | 'after';
  /** Production went back to the version before it. */
  readonly undone: boolean;
  readonly run?: MatchedRun;
  /** The new versions of the columns on the path. */
  readonly columns: readonly ColumnVersion[];
}

function timingOf(
  { good, bad, period, builds }: Timeline,
  { number, commit }: JobVersion,
): Candidate['timing'] | undefined {
  const [was, is] = [good?.version, bad?.version];
  const isNear = commit.time > period.good - DEPLOY_LAG;
  if (was !== undefined && is !== undefined && number > Math.min(was, is) && number <= Math.max(was, is))
    return 'during';
  if (is === undefined ? commit.time > period.bad : number > is) return 'after';
  if (was === undefined) return isNear ? 'unproven' : undefined;
  const first = firstRunOf(builds, number);
  return first && first !== builds[0] && first.startedAt > period.good - JUST_BEFORE ? 'before' : undefined;
}

export async function candidatesOf(past: Past, timeline: Timeline, latest: number): Promise<Candidate[]> {
  const { stop, versions, builds, good, bad } = timeline;
  const near = versions.flatMap((job) => {
    const timing = job.commit.time <= latest ? timingOf(timeline, job) : undefined;
    return timing ? [{ job, timing }] : [];
  });
  const { asset } = stop.site;
  if (!asset || near.length === 0) return [];
  const edited = near.flatMap(({ job }) => job.edits.flatMap(({ column }) => column ?? []));
  const all = stop.anyColumn ? [...asset.columns.map(({ name }) => name), ...edited] : stop.columns;
  const names = new Set([...all].map((name) => name.toLowerCase()));
  const columns = (await Promise.all([...names].map((name) => past.columnVersions(asset.id, name)))).flat();
  return near.map(({ job, timing }) => {
    const undone = timing === 'during' && job.number > (bad?.version ?? Infinity);
    const since = builds.filter(({ startedAt }) => timing !== 'during' || startedAt > (good?.startedAt ?? 0));
    return {
      timeline,
      job,
      timing,
      undone,
      run: undone ? since.find(({ version = Infinity }) => version < job.number) : firstRunOf(since, job.number),
      columns: columns.filter(
        ({ jobVersion, edit, commit }) => edit && jobVersion === job.number && commit.sha === job.commit.sha,
      ),
    };
  });
}
