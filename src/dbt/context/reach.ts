import { digestOf } from '../cache/digest.js';
import { field } from '../project/data.js';
import { DBT, type Macro } from '../project/macros.js';
import type { Member, DbtProject } from '../project/project.js';

export function wordsIn(text: string): string[] {
  return [...new Set(text.match(/[\p{L}_][\p{L}\p{N}_]*/gu))];
}

/** The words inside a template's tags. */
export function jinjaWordsIn(text: string): string[] {
  // Up to the last closing mark, as a tag may hold `}}` in a dict or a string.
  const tags = text
    .split(/\{[{%]/)
    .map((part) => part.slice(0, Math.max(part.lastIndexOf('}}'), part.lastIndexOf('%}'))));
  return wordsIn(tags.slice(1).join(' '));
}

/** Packages that record or check what a project is like, and write only to tables of their own. */
export const INSPECTORS = new Set(['dbt_project_evaluator', 'dbt_artifacts', 'elementary', 'dbt_meta_testing']);

/** `context[name]` can call a macro that no word names. */
const DYNAMIC = /\bcontext(\[|\.get\()/;

/** Reads of what only describes a node, as in `model.config.meta` or `config.get('tags')`. */
const DESCRIBING =
  /\b(?:model|node|config)(?:\W{1,3}(?:config|get|require)\b)*\W{1,3}(meta|tags|description|columns)(?![a-z])/g;

const NO_MACROS: readonly Macro[] = [];

const macroWords = new WeakMap<Macro, readonly string[]>();

interface Explored {
  readonly digest: string;
  readonly macros: readonly Macro[];
  readonly describing: readonly string[];
  readonly values: readonly unknown[];
}

/** Bounds what a template could use on paths that we did not run, by the words in it. */
class Reach {
  private readonly explored = new Map<string, Explored>();
  private readonly byWords = new Map<string, Explored>();
  private index: Map<string, Macro[]> | undefined;

  constructor(
    private readonly project: DbtProject,
    private readonly member: Member,
  ) {}

  digest(words: string): string {
    return this.from(words).digest;
  }

  macros(words: string): readonly Macro[] {
    return this.from(words).macros;
  }

  code(words: string): string[] {
    const { macros, values } = this.from(words);
    const own = macros.filter(({ packageName }) => packageName !== 'dbt_utils');
    return [...own.map(({ source }) => source), ...values.map((value) => JSON.stringify(value))].sort();
  }

  describing(words: string): string[] {
    const own = /\b(model|config)\b/.test(words) ? (words.match(/\b(meta|tags|description)(?![a-z])/g) ?? []) : [];
    const columns = /\bmodel\b/.test(words) && /\bcolumns\b/.test(words) ? ['columns'] : [];
    return [...new Set([...own, ...columns, ...this.from(words).describing])].sort();
  }

  variants(name: string): Macro[] {
    return this.named(name).filter((macro) => macro.name !== name);
  }

  private from(words: string): Explored {
    let known = this.byWords.get(words);
    if (!known) this.byWords.set(words, (known = this.fromNames(words)));
    return known;
  }

  private fromNames(words: string): Explored {
    // Many templates differ only in words that name nothing.
    const names = words.split(' ').filter((word) => this.named(word).length > 0 || this.valuesOf(word).length > 0);
    const key = names.sort().join(' ');
    let known = this.explored.get(key);
    if (known === undefined) this.explored.set(key, (known = this.explore(new Set(names))));
    return known;
  }

  private explore(words: Set<string>): Explored {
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
    const digest = digestOf(
      editable.map((macro) => macro.toJSON()).sort(),
      values.map((value) => JSON.stringify(value)).sort(),
    );
    const describing = [...macros]
      .filter(({ packageName }) => !INSPECTORS.has(packageName))
      .flatMap(({ source }) => [...source.matchAll(DESCRIBING)].map(([, attribute = '']) => attribute));
    return { digest, macros: editable, describing, values };
  }

  private valuesOf(word: string): unknown[] {
    return [field(this.member.vars, word), field(this.project.settings.env, word)].filter(
      (value) => value !== undefined,
    );
  }

  /** In any package, and under any adapter's prefix. */
  named(word: string): readonly Macro[] {
    if (!this.index) {
      this.index = new Map();
      for (const macros of this.project.macros.values()) {
        for (const macro of macros.values()) {
          for (const name of new Set([macro.name, macro.name.replace(/^[a-z][a-z\d]*__/, '')])) {
            if (!this.index.get(name)?.push(macro)) this.index.set(name, [macro]);
          }
        }
      }
    }
    return this.index.get(word) ?? NO_MACROS;
  }
}

const reaches = new WeakMap<Member, Reach>();

export function reachOf(project: DbtProject, member: Member): Reach {
  const reach = reaches.get(member) ?? new Reach(project, member);
  reaches.set(member, reach);
  return reach;
}
