import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { LIMITS, refusal } from './limits.js';

/** A package is kept as one value, so no name in an archive ever becomes a path on disk. */
export const FILES = z.array(
  z.tuple([
    z.string(),
    z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('link'), target: z.string() }),
      z.object({
        kind: z.literal('held'),
        id: z.string(),
        content: z.union([z.string(), z.object({ error: z.string() })]),
      }),
    ]),
  ]),
);
export type Files = z.infer<typeof FILES>;

const STORED = z.object({ savedAt: z.number(), value: z.unknown() });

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
    const file = path.join(this.dir, `${createHash('sha256').update(JSON.stringify(key)).digest('hex')}.json`);
    const answer = (this.#answers.get(file) as Promise<T> | undefined) ?? load(file);
    this.#answers.set(file, answer);
    return answer;
  }

  async #load<T>(file: string, shape: z.ZodType<T>, seconds: number, download: () => Promise<T>): Promise<T> {
    const stored = await readStored(file, shape);
    if (stored && Date.now() - stored.savedAt < seconds * 1000) return stored.value;
    let value: T;
    try {
      value = await download();
    } catch (error) {
      const reason = refusal(error);
      if (stored) return stored.value;
      throw reason;
    }
    const draft = `${file}.${randomUUID()}`;
    await mkdir(this.dir, { recursive: true });
    await writeFile(draft, JSON.stringify({ savedAt: Date.now(), value }));
    await rename(draft, file);
    return value;
  }
}

/** An entry that is absent or damaged is downloaded again. */
async function readStored<T>(file: string, shape: z.ZodType<T>): Promise<{ savedAt: number; value: T } | undefined> {
  try {
    const { savedAt, value } = STORED.parse(JSON.parse(await readFile(file, 'utf8')));
    return { savedAt, value: shape.parse(value) };
  } catch {
    return undefined;
  }
}
