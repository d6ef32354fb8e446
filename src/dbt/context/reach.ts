import { digestOf } from '../cache/digest.js';
import { field } from '../project/data.js';
import { DBT, type Macro } from '../project/macros.js';
import type { Member, Project } from '../project/project.js';

export function wordsIn(text: string): string[] {
  return [...new Set(text.match(/[\p{L}_][\p{L}\p{N}_]*/gu))];
}

/** `context[name]` can call a macro that no word names. */
const DYNAMIC = /\bcontext(\[|\.get\()/;

const macroWords = new WeakMap<Macro, readonly string[]>();

/** Bounds what a template could use on paths that we did not run, by the words in it. */
export class Reach {
  private readonly digests = new Map<string, string>();
  private index: Map<string, Macro[]> | undefined;

  constructor(
    private readonly project: Project,
    private readonly member: Member,
  ) {}

  digest(words: string): string {
    // Many templates differ only in words that name nothing.
    const names = words.split(' ').filter((word) => this.named(word).length > 0 || this.valuesOf(word).length > 0);
    const key = names.sort().join(' ');
    let known = this.digests.get(key);
    if (known === undefined) this.digests.set(key, (known = this.explore(new Set(names))));
    return known;
  }

  private explore(words: Set<string>): string {
    const macros = new Set<Macro>();
    const values: unknown[] = [];
    for (const word of words) {
      for (const value of this.valuesOf(word)) {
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

    const dynamic = new Set(
      [...macros].filter(({ source }) => DYNAMIC.test(source)).map(({ packageName }) => packageName),
    );
    // A package computes the names of its own macros; the root project, those of any.
    const opened = [...this.project.macros].filter(
      ([name]) => dynamic.has(name) || dynamic.has(this.project.root.name),
    );
    const reached = [...new Set([...macros, ...opened.flatMap(([, all]) => [...all.values()])])];
    // Built-in macros are the same in every revision.
    const editable = reached.filter(({ packageName }) => packageName !== DBT);
    return digestOf(
      editable.map((macro) => macro.toJSON()).sort(),
      values.map((value) => JSON.stringify(value)).sort(),
    );
  }

  private valuesOf(word: string): unknown[] {
    return [field(this.member.vars, word), field(this.project.settings.env, word)].filter(
      (value) => value !== undefined,
    );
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
