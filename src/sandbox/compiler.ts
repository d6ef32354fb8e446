/** Compiles the sides of a task, each from the nearest results to be had. */
import { randomUUID } from 'node:crypto';
import { digestOf } from '../dbt/cache/digest.js';
import { loadSnapshot, nearestSnapshot, nearness, saveSnapshot, sketchOf } from '../dbt/cache/snapshot.js';
import { CachedTree } from '../dbt/cache/workspace.js';
import type { Compilation } from '../dbt/compile.js';
import type { Cache, CompileHooks, FileTree } from '../dbt/index.js';
import { type CompiledSide, compileSide } from '../dbt/production.js';
import { pastProfiles, readProfiles, withProfiles } from '../dbt/project/profiles.js';
import type { Side, Task, TaskResults } from './protocol.js';
import type { Reporter } from './reporter.js';

/** All that a task can reach. */
export interface TaskHost {
  readonly cache: Cache & { flush(): void };
  readonly read: (side: Side, paths: readonly string[]) => ReturnType<FileTree['read']>;
  /** Hands over the items of a long result, from this index on. */
  readonly emit: (from: number, items: readonly unknown[]) => Promise<void>;
  readonly reporter: Pick<Reporter, 'startWork' | 'endWork' | 'progress'>;
  /** The last base, which the next one is likely to be near. */
  readonly memory: { base?: Compilation };
}

/** How much an attempt relies on the cache: for earlier results too, only to hold its queries, or not at all. */
export type Reliance = 'results' | 'queries' | 'none';

/** Below this share of fresh results, redoing them costs less than a new snapshot. */
const WORTH_SAVING = 0.005;
/** Results in memory need no loading, so they serve unless a snapshot is this much nearer. */
const MEMORY_MARGIN = 0.25;

type Profiles = TaskResults['profiles'];

export class Compiler {
  private reviewed: Promise<Profiles> | undefined;

  constructor(
    private readonly task: Task,
    private readonly host: TaskHost,
    private readonly reliance: Reliance,
  ) {}

  tree(side: Side): FileTree {
    return { files: this.task[side].files, read: (paths) => this.host.read(side, paths) };
  }

  async flushed<T>(work: Promise<T>): Promise<T> {
    const result = await work;
    this.host.reporter.endWork();
    this.host.cache.flush();
    return result;
  }

  profiles(side: Side): Promise<Profiles> {
    const { kind, settings } = this.task;
    if (kind === 'impact') return (this.reviewed ??= this.reviewedProfiles());
    return (kind === 'states' || kind === 'step' ? pastProfiles : readProfiles)(this.workspace(side), settings);
  }

  /** For a side that later tasks and processes should start from. */
  async first(side: Side): Promise<CompiledSide> {
    const { cache, memory } = this.host;
    const inputs = await this.inputs(side);
    const sketch = sketchOf(inputs.tree.files, digestOf(inputs.settings));
    const [held, stored] = this.reliance === 'results' ? [memory.base, nearestSnapshot(cache, sketch)] : [];
    const ofHeld = held ? nearness(sketchOf(held.files, held.settingsDigest), sketch) + MEMORY_MARGIN : 0;
    const loads = stored && nearness(stored, sketch) > ofHeld;
    memory.base = undefined;
    const compiled = await compileSide(inputs, loads ? { results: loadSnapshot(cache, stored) } : held);
    const { compilation } = compiled;
    if (this.reliance !== 'none' && compilation !== held && compilation.fresh > WORTH_SAVING)
      saveSnapshot(cache, sketch, compilation.results, randomUUID());
    memory.base = compilation;
    return this.flushed(Promise.resolve(compiled));
  }

  async next(side: Side, earlier: CompiledSide, packageOwners?: Record<string, string>): Promise<CompiledSide> {
    return this.flushed(compileSide(await this.inputs(side, packageOwners), earlier.compilation));
  }

  /** The base's profiles serve both sides of a review, so that a change never decides how it is judged. */
  private async reviewedProfiles(): Promise<Profiles> {
    const [base, { settings }] = [this.workspace('base'), this.task];
    return readProfiles(this.workspace('head'), { ...settings, profiles: await readProfiles(base, settings) }, base);
  }

  private async inputs(side: Side, packageOwners?: Record<string, string>): Promise<Omit<CompiledSide, 'compilation'>> {
    const { abandoned, unavailablePackages } = this.task[side];
    const settings = {
      ...withProfiles(this.task.settings, await this.profiles(side)),
      abandoned,
      unavailablePackages,
      packageOwners,
    };
    return { tree: this.tree(side), settings, hooks: this.hooks(side) };
  }

  private hooks(side: Side): CompileHooks {
    const { cache, reporter } = this.host;
    return {
      cache,
      lean: this.reliance !== 'none',
      onWork: (file) => reporter.startWork({ side, file }),
      onWorkEnd: () => reporter.endWork(),
      onProgress: (stage, done, total) => reporter.progress({ side, stage, done, total }),
    };
  }

  workspace(side: Side): CachedTree {
    return new CachedTree(this.tree(side), this.hooks(side), this.task[side].abandoned);
  }
}
