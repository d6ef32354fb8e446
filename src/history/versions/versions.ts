import { InputError } from '../../errors/input.js';
import { queriesOf } from '../../estate/index.js';
import { editOf } from '../../impact/index.js';
import {
  columnLabel,
  type ColumnVersion,
  type Commit,
  firstRuns,
  isJobLabel,
  jobLabel,
  type JobVersion,
  matchRuns,
  numberInLabel,
  type Version,
  type VersionDiff,
  type VersionList,
} from '../../runtime/index.js';
import { prunedBefore, type Store } from '../../store/index.js';
import { type History, isPoint, placesIn, POINT_FORMS, snapshotAsOf } from '../index.js';
import { assetRuns } from '../runs/index.js';
import { findSubject, type Subject } from './subject.js';

/** A first run is the oldest, so the newest few will not do. */
const RUNS_READ = 100_000;

async function firstRunsOf(store: Store, history: History, subject: Subject, jobs: readonly JobVersion[]) {
  const runs = await assetRuns(store, { ...subject.asset, dialect: subject.dialect }, { limit: RUNS_READ });
  return firstRuns(runs.length > 0 ? matchRuns(jobs, runs, await placesIn(history)) : []);
}

async function versionsOf(store: Store, history: History, subject: Subject): Promise<VersionList> {
  const { asset, column } = subject;
  const jobs = await history.jobVersions(asset.id);
  const runs = await firstRunsOf(store, history, subject, jobs);
  const horizon = await prunedBefore(store, 'runs');
  const firstRunAmong = (commit: Commit, from: number, before: number): Version['firstRun'] => {
    // The oldest run that retention has left need not be the first.
    if (commit.time < horizon) return undefined;
    const [run] = [...runs].flatMap(([number, first]) => (number >= from && number < before ? [first] : []));
    return run && { time: run.startedAt, origin: run.origin, matchedBy: run.matchedBy ?? 'inferred' };
  };
  const ofJob = (job: JobVersion): Version => {
    const { number, commit, edits, unknown } = job;
    return {
      label: jobLabel(job),
      number,
      commit,
      edits,
      unknown,
      firstRun: firstRunAmong(commit, number, number + 1),
    };
  };
  const ofColumn = (version: ColumnVersion, index: number, all: readonly ColumnVersion[]): Version => {
    const { number, commit, edit, jobVersion } = version;
    // Any job version that carries it can be the first to run.
    const firstRun = firstRunAmong(commit, jobVersion, all[index + 1]?.jobVersion ?? Infinity);
    return {
      label: columnLabel(version),
      number,
      commit,
      jobVersion: jobVersion > 0 ? jobLabel({ number: jobVersion }) : undefined,
      edits: [edit ?? editOf({ kind: 'column-first-seen', column: version.column })],
      unknown: false,
      // One that came through a star has no job version of its own to date it.
      firstRun: edit ? firstRun : undefined,
    };
  };
  const { complete, pending, shallow } = await history.status();
  return {
    asset: asset.id,
    name: asset.name,
    column,
    gone: subject.gone,
    faults: subject.gone ? [] : asset.problems.filter(({ severity }) => severity === 'fault'),
    provisional: !complete,
    pending,
    shallow,
    versions: column === undefined ? jobs.map(ofJob) : (await history.columnVersions(asset.id, column)).map(ofColumn),
    unanalysed: jobs.filter(({ unknown }) => unknown).map(jobLabel),
  };
}

/** The versions of a model, or of `model.column`, oldest first. */
export async function listVersions(store: Store, history: History, name: string): Promise<VersionList> {
  return versionsOf(store, history, await findSubject(history, name));
}

async function versionAt(history: History, list: VersionList, point: string): Promise<Version> {
  const { versions, name, column } = list;
  const subject = column === undefined ? name : `${name}.${column}`;
  const number = numberInLabel(point);
  if (number === undefined && !isPoint(point))
    throw new InputError(`Cannot read "${point}" as a version. Give a label (V0046 or v13), ${POINT_FORMS}.`);
  const index = (number ?? 0) - 1;
  const isOfModel = column !== undefined && isJobLabel(point);
  const job = isOfModel ? (await history.jobVersions(list.asset))[index] : undefined;
  let found = isOfModel ? undefined : versions[index];
  if (job || number === undefined) {
    const { sha } = job?.commit ?? (await snapshotAsOf(history, point)).commit;
    const placeOf = await placesIn(history);
    found = versions.findLast(({ commit }) => (placeOf(commit.sha) ?? 0) <= (placeOf(sha) ?? 0));
  }
  if (found) return found;
  const unfinished = list.pending > 0 ? ', and `callisto index` to finish its history' : '';
  throw new InputError(
    `${subject} has no version ${number === undefined ? 'as of ' : ''}${point}. Run \`callisto versions ${subject}\` to list them${unfinished}.`,
  );
}

/** Compares two versions, each given by label, time or commit. The older comes first, in whichever order they are given. */
export async function compareVersions(
  store: Store,
  history: History,
  name: string,
  points: readonly [string, string | undefined],
): Promise<VersionDiff> {
  const list = await listVersions(store, history, name);
  const one = await versionAt(history, list, points[0]);
  const other = points[1] === undefined ? (list.versions.at(-1) ?? one) : await versionAt(history, list, points[1]);
  const [from, to] = one.number <= other.number ? [one, other] : [other, one];
  const queriesAt = async ({ commit }: Version) => {
    const asset = await (await history.atCommit(commit.sha))?.asset(list.asset);
    return asset ? queriesOf(asset).map(({ sql }) => sql) : [];
  };
  const [was, is] = [await queriesAt(from), await queriesAt(to)];
  const branches = (['full', 'incremental'] as const).slice(0, Math.max(was.length, is.length));
  return {
    ...list,
    from,
    to,
    versions: list.versions.slice(from.number, to.number),
    sql: branches.map((branch, index) => {
      const [before = '', after = ''] = [was, is].map((queries) => queries[index] ?? queries[0]);
      return { branch, before, after };
    }),
  };
}
