import type { Problem } from '../../estate/index.js';
import type { Cache, CompileHooks, FileTree } from '../inputs.js';
import { Tracer } from './memo.js';

/** A problem whose file is left out, so that it can be cached by content. */
export type Issue = Omit<Problem, 'file'>;

export type Derived<T> = { readonly value: T } | { readonly issue: Issue };

/** A bug of ours, met in one file, must not cost the other files their analysis. */
export function internalError(error: unknown): Issue {
  const message = `Callisto failed on this file: ${error instanceof Error ? error.message : String(error)}`;
  return { severity: 'gap', code: 'internal-error', line: 1, message, fix: 'Please report this as a bug.' };
}

/** As the cache would give it back. A piece of a text keeps all of that text in memory, and a copy does not. */
export const copyOf = <T>(value: T): T => JSON.parse(JSON.stringify(value)) as T;

const NO_CACHE: Cache = { get: () => undefined, set: () => undefined };

/** What `derive` gave, by kind and content. */
export type Derivations = ReadonlyMap<string, Derived<unknown>>;

/** One revision's files, read at most once and only when the cache has no answer. */
export class CachedTree {
  readonly cache: Cache;
  readonly derivations = new Map<string, Derived<unknown>>();
  /** The files that it tried to read, and could not. */
  readonly unreadable = new Set<string>();
  /** Those of a nearby revision, which save reading the cache. */
  earlier: Derivations | undefined;
  private readonly texts = new Map<string, Derived<string>>();
  private sorted: readonly string[] | undefined;
  private isWorking = false;

  constructor(
    readonly tree: FileTree,
    private readonly hooks: CompileHooks = {},
    private readonly abandoned: Readonly<Record<string, string>> = {},
    readonly tracer = new Tracer(),
  ) {
    this.cache = hooks.cache ?? NO_CACHE;
    tracer.define('file', { answer: (file) => this.contentId(file) });
  }

  get isLean(): boolean {
    return this.hooks.lean === true;
  }

  private get paths(): readonly string[] {
    return (this.sorted ??= [...this.tree.files.keys()].sort());
  }

  has(file: string): boolean {
    return this.tree.files.has(file);
  }

  /** Stands for the file in cache keys. An abandoned file must not share the entries of a readable one. */
  contentId(file: string): string {
    const stored = this.tree.files.get(file) ?? '';
    const id = Object.hasOwn(this.abandoned, file) ? `abandoned:${stored}` : stored;
    this.tracer.note('file', file, id);
    return id;
  }

  /** Every file beneath `dir`, sorted. */
  under(dir: string): readonly string[] {
    // `0` follows `/`, so the two bounds enclose the folder.
    return dir === '.' ? this.paths : this.paths.slice(this.position(`${dir}/`), this.position(`${dir}0`));
  }

  async load(files: readonly string[]): Promise<void> {
    const wanted = [...new Set(files)].filter((file) => !this.texts.has(file) && !Object.hasOwn(this.abandoned, file));
    if (wanted.length === 0) return;
    for (const [file, text] of await this.tree.read(wanted)) {
      if (typeof text !== 'string') this.unreadable.add(file);
      this.texts.set(file, typeof text === 'string' ? { value: text.replace(/\r\n?/g, '\n') } : unreadable(text.error));
    }
  }

  /** The text of a file that was loaded. */
  text(file: string): Derived<string> {
    if (Object.hasOwn(this.abandoned, file)) {
      const message = `This file was not analysed: ${this.abandoned[file]}`;
      return { issue: { severity: 'gap', code: 'abandoned', line: 1, message } };
    }
    const text = this.texts.get(file) ?? unreadable('it is not in this revision');
    // A file may be unreadable for a moment, so no later revision may reuse what follows.
    if ('issue' in text) this.tracer.note('file', file, 'unreadable');
    return text;
  }

  /** What `compute` makes of each file's text. `kind` must name every other input. */
  async derive<T>(
    kind: string,
    files: readonly string[],
    compute: (text: string) => Derived<T>,
  ): Promise<Map<string, Derived<T>>> {
    const keyOf = (file: string) => `${kind}:${this.contentId(file)}`;
    const recalled = (key: string) =>
      (this.derivations.get(key) ?? this.earlier?.get(key) ?? this.cache.get(key)) as Derived<T> | undefined;
    const known = files.map((file) => {
      const key = keyOf(file);
      return { file, key, outcome: recalled(key) };
    });
    await this.load(known.filter(({ outcome }) => !outcome).map(({ file }) => file));
    const outcomes = new Map<string, Derived<T>>();
    for (const { file, key, outcome } of known) {
      const text = outcome ? undefined : this.text(file);
      if (text && 'issue' in text) {
        outcomes.set(file, text);
        continue;
      }
      const derived = outcome ?? this.workOn(file, () => copyOf(compute(text?.value ?? '')));
      if (!outcome) this.cache.set(key, derived);
      this.derivations.set(key, derived);
      outcomes.set(file, derived);
    }
    return outcomes;
  }

  async deriveOne<T>(kind: string, file: string, compute: (text: string) => Derived<T>): Promise<Derived<T>> {
    return (await this.derive(kind, [file], compute)).get(file) ?? unreadable('it is not in this revision');
  }

  /** Charges `work`, and nothing after it, to the file. Work within other work is part of that. */
  workOn<T>(file: string, work: () => T): T {
    if (this.isWorking) return work();
    this.hooks.onWork?.(file);
    this.isWorking = true;
    try {
      const result = work();
      this.hooks.onWorkEnd?.();
      return result;
    } finally {
      this.isWorking = false;
    }
  }

  /** Lets go of the texts and of the earlier revision, as the outline keeps this object. */
  release(): void {
    this.earlier = undefined;
    this.texts.clear();
  }

  progress(stage: string, done: number, total: number): void {
    this.hooks.onProgress?.(stage, done, total);
  }

  private position(path: string): number {
    let [low, high] = [0, this.paths.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.paths[middle] ?? '') < path) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function unreadable(reason: string): { issue: Issue } {
  return {
    issue: { severity: 'gap', code: 'unreadable-file', line: 1, message: `This file cannot be read: ${reason}` },
  };
}
