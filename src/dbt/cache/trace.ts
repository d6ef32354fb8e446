import type { Cache } from '../inputs.js';
import { digest } from './digest.js';

/** The current answer to a question, as text. Equal text means that work which asked it need not be redone. */
export type Answers = (question: string) => string;

interface Entry<T> {
  readonly questions: readonly string[];
  readonly answers: string;
  readonly result: T;
}

export type Recalled<T> =
  | { readonly found: true; readonly result: T; readonly questions: readonly string[] }
  | { readonly found: false; save(result: T, questions: Iterable<string>): T };

/** Where a result lies in the cache. Once evicted, a key may be taken by a result with other answers. */
export type EntryId = readonly [key: string, answers: string];

/** By a result, or by a part of one that its maker adds. */
export const entryIds = new WeakMap<object, EntryId>();

export function resultAt(cache: Cache, [key, answers]: EntryId): unknown {
  const entry = cache.get(key) as Entry<unknown> | undefined;
  return entry?.answers === answers ? entry.result : undefined;
}

export function fingerprint(questions: readonly string[], answers: Answers): string {
  let text = '';
  for (const question of questions) text += `${question}\0${answers(question)}\0`;
  return digest(text);
}

/**
 * Looks up work whose inputs are only known once it has run, such as a render. An entry lists the questions
 * that the work asked, and holds if they get the same answers now. If not, the new answers lead to the next key,
 * so every revision's result is kept and no entry is ever overwritten.
 */
export function recall<T extends object>(cache: Cache, firstKey: string, answers: Answers): Recalled<T> {
  for (let key = firstKey; ;) {
    const entry = cache.get(key) as Entry<T> | undefined;
    if (!entry) {
      return {
        found: false,
        save(result, asked) {
          const questions = [...asked];
          const made: Entry<T> = { questions, answers: fingerprint(questions, answers), result };
          cache.set(key, made);
          entryIds.set(result, [key, made.answers]);
          return result;
        },
      };
    }
    const now = fingerprint(entry.questions, answers);
    if (now === entry.answers) {
      entryIds.set(entry.result, [key, now]);
      return { found: true, result: entry.result, questions: entry.questions };
    }
    key = digest(key + now);
  }
}
