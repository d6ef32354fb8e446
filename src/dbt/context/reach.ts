import { digestOf } from '../cache/digest.js';
import { field } from '../project/data.js';
import type { Macro } from '../project/macros.js';
import type { Member, Project } from '../project/project.js';

export function wordsIn(text: string): string[] {
  return [...new Set(text.match(/[\p{L}_][\p{L}\p{N}_]*/gu))];
}

const macroWords = new WeakMap<Macro, readonly string[]>();

/** Bounds what a template could use on paths that we did not run, by the words in it. */
export class Reach {
  private index: Map<string, Macro[]> | undefined;

  constructor(
    private readonly project: Project,
    private readonly member: Member,
  ) {}

  digest(start: readonly string[]): string {
    const words = new Set(start);
    const macros = new Set<Macro>();
    const values: unknown[] = [];
    for (const word of words) {
      for (const value of [field(this.member.vars, word), field(this.project.settings.env, word)]) {
        if (value === undefined) continue;
        values.push([word, value]);
        if (typeof value === 'string' && value.includes('{')) for (const next of wordsIn(value)) words.add(next);
      }
      for (const macro of this.named(word)) {
        if (macros.has(macro)) continue;
        macros.add(macro);
        if (!macroWords.has(macro)) macroWords.set(macro, wordsIn(macro.source));
        for (const next of macroWords.get(macro) ?? []) words.add(next);
      }
    }
    // `context[name]` can call a macro that no word names.
    const isDynamic = [...macros].some(({ source }) => /\bcontext(\[|\.get\()/.test(source));
    const reached = isDynamic ? [...this.project.macros.values()].flatMap((all) => [...all.values()]) : [...macros];
    return digestOf(reached.map((macro) => macro.toJSON()).sort(), values.map((value) => JSON.stringify(value)).sort());
  }

  /** In any package, and under any adapter's prefix. */
  private named(word: string): readonly Macro[] {
    if (!this.index) {
      this.index = new Map();
      for (const macros of this.project.macros.values()) {
        for (const macro of macros.values()) {
          for (const name of new Set([macro.name, macro.name.replace(/^[a-z]+__/, '')])) {
            this.index.set(name, [...(this.index.get(name) ?? []), macro]);
          }
        }
      }
    }
    return this.index.get(word) ?? [];
  }
}
