import { z } from 'zod';
import { InputError } from '../errors/index.js';
import type { Estate } from '../estate/index.js';
import { prepareDataDir } from '../project/data-dir.js';
import type { Commit } from '../runtime/index.js';
import { iso, parseUtc } from '../runtime/iso.js';
import { openStore, type Store } from '../store/index.js';
import { type History, openHistory, type Snapshot } from './history.js';
import { repositoryKeyOf } from './keys.js';

const HASH = /^[0-9a-f]{7,64}$/i;

const ISO_DAY = z.iso.date();
const ISO_TIME = z.iso.datetime({ offset: true, local: true });

/** A day means its end. Without an offset a time is in UTC, like every time that is shown. */
export function timeOf(text: string): number | undefined {
  const iso = text
    .trim()
    .toUpperCase()
    .replace(/ ?UTC$/, '')
    .replace(' ', 'T');
  if (ISO_DAY.safeParse(iso).success) return Date.parse(`${iso}T23:59:59.999Z`);
  if (!ISO_TIME.safeParse(iso).success) return undefined;
  return parseUtc(iso);
}

export const POINT_FORMS = 'a day (2026-03-09), a time (2026-03-09T14:30Z) or the hash of a commit';

export const isPoint = (text: string): boolean => timeOf(text) !== undefined || HASH.test(text.trim());

interface HistoryOptions {
  readonly project?: string;
  readonly dataDir?: string;
}

/** Opens the store for one read of the history of `--project`, which must have been indexed. */
export async function withHistory<T>(
  { project, dataDir }: HistoryOptions,
  read: (store: Store, history: History) => Promise<T>,
): Promise<T> {
  const store = await openStore(prepareDataDir(dataDir));
  try {
    const history = openHistory(store, await repositoryKeyOf(store, project));
    if ((await history.status()).tip) return await read(store, history);
    throw new InputError(
      'This project has no history yet. Run `callisto index` with the same --project and --data-dir.',
    );
  } finally {
    await store.destroy();
  }
}

/** The estate at a point as a person writes it. Where there is none, the error says why. */
export async function snapshotAsOf(history: History, point: string): Promise<Snapshot> {
  if (!isPoint(point)) throw new InputError(`Cannot read "${point}" as a point in history. Give ${POINT_FORMS}.`);
  const time = timeOf(point);
  const snapshot = await (time === undefined ? history.atCommit(point.trim()) : history.at(time));
  if (snapshot) return snapshot;

  const commits = await history.commits();
  const isOnLine = commits.some((commit) =>
    time === undefined ? commit.sha.startsWith(point.trim().toLowerCase()) : commit.time <= time,
  );
  if (isOnLine) throw new InputError(`Indexing has not reached ${point} yet. Run \`callisto index\` to finish it.`);
  const deepen = (await history.status()).shallow
    ? ' The clone is shallow: run `git fetch --unshallow`, then `callisto index`.'
    : '';
  throw new InputError(
    time === undefined
      ? `Commit ${point} is not on the indexed branch's first-parent line. Name the commit that merged it, or run \`callisto index\` if it is new.${deepen}`
      : `The history starts at ${iso(commits[0]?.time ?? 0)}, after ${point}. Give a later time.${deepen}`,
  );
}

export function lineageAsOf(where: HistoryOptions, point: string): Promise<{ estate: Estate; commit: Commit }> {
  return withHistory(where, async (_, history) => {
    const snapshot = await snapshotAsOf(history, point);
    return { estate: await snapshot.estate(), commit: snapshot.commit };
  });
}
