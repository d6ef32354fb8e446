import { createHash, randomUUID } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { refusal } from './errors.js';
import { LIMITS } from './limits.js';

export const cacheDirOf = (dataDir: string): string => path.join(dataDir, 'packages');

/** Damage can leave valid JSON, which only the digest shows. An earlier release wrote none. */
const STORED = z.strictObject({ savedAt: z.number(), digest: z.string().optional(), value: z.unknown() });

/** Downloads on disk. One instance gives one answer to a key, failures included, so base and head see the same. */
export class DownloadCache {
  readonly #answers = new Map<string, Promise<unknown>>();

  constructor(private readonly dir: string) {}

  /** For what never changes: a commit, a published version. */
  lasting<T>(key: readonly string[], shape: z.ZodType<T>, download: () => Promise<T>): Promise<T> {
    return this.#once(key, (file) => this.#load(file, shape, Infinity, download));
  }

  /** For what can change. An old answer is still used when no new one can be had. */
  recent<T>(key: readonly string[], shape: z.ZodType<T>, download: () => Promise<T>): Promise<T> {
    return this.#once(key, (file) => this.#load(file, shape, LIMITS.freshSeconds, download));
  }

  #once<T>(key: readonly string[], load: (file: string) => Promise<T>): Promise<T> {
    const file = path.join(this.dir, `${digestOf(key)}.json`);
    const answer = (this.#answers.get(file) as Promise<T> | undefined) ?? load(file);
    this.#answers.set(file, answer);
    return answer;
  }

  async #load<T>(file: string, shape: z.ZodType<T>, seconds: number, download: () => Promise<T>): Promise<T> {
    const stored = await readStored(file, shape);
    if (typeof stored === 'object' && Date.now() - stored.savedAt < seconds * 1000) return stored.value;
    let value: T;
    try {
      value = await download();
    } catch (error) {
      const reason = refusal(error);
      if (typeof stored === 'object') return stored.value;
      if (stored === 'damaged') reason.message = `its cached copy is damaged, and ${reason.message}`;
      throw reason;
    }
    await keep(file, value);
    return value;
  }
}

const digestOf = (value: unknown): string => createHash('sha256').update(JSON.stringify(value)).digest('hex');

async function readStored<T>(
  file: string,
  shape: z.ZodType<T>,
): Promise<{ savedAt: number; value: T } | 'absent' | 'damaged'> {
  try {
    const { savedAt, digest, value } = STORED.parse(JSON.parse(await readFile(file, 'utf8')));
    if (digest !== undefined && digest !== digestOf(value)) return 'damaged';
    // The file's time says when it was last used. A cache that is read-only still serves.
    await utimes(file, new Date(), new Date()).catch(() => undefined);
    return { savedAt, value: shape.parse(value) };
  } catch {
    return existsSync(file) ? 'damaged' : 'absent';
  }
}

/** A download that cannot be kept, as on a full disk, still serves this analysis. */
async function keep(file: string, value: unknown): Promise<void> {
  const draft = `${file}.${randomUUID()}`;
  try {
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(draft, JSON.stringify({ savedAt: Date.now(), digest: digestOf(value), value }));
    await rename(draft, file);
  } catch {
    if (existsSync(draft)) await rm(draft);
  }
}

/** An entry, or the draft of one that a killed process left. */
const ENTRY = /^[0-9a-f]{64}\.json(\.[0-9a-f-]{36})?$/;

/** Removes the downloads that were last used before `cutoff`, and counts them. */
export async function pruneDownloads(
  dataDir: string,
  cutoff: number,
  { dryRun, signal }: { readonly dryRun?: boolean; readonly signal?: AbortSignal },
): Promise<number> {
  const dir = cacheDirOf(dataDir);
  let removed = 0;
  for (const name of existsSync(dir) ? await readdir(dir) : []) {
    const file = path.join(dir, name);
    const usedAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (signal?.aborted || !ENTRY.test(name) || usedAt >= cutoff) continue;
    if (!dryRun) await rm(file, { recursive: true, force: true });
    removed++;
  }
  return removed;
}
