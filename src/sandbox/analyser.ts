import type { CompileSettings, FileTree } from '../dbt/index.js';
import { TransientError } from '../errors/transient.js';
import type { Estate } from '../estate/index.js';
import type { Impact } from '../impact/index.js';
import type { State } from '../store/index.js';
import { type Limits, LIMITS } from './limits.js';
import type { Answer, Progress, Revision, Side, Step, Task } from './protocol.js';
import { Interruption, WorkerFailure, WorkerProcess } from './worker-process.js';

/** Always the built file, which is where this path leads from both src/ and dist/. */
const WORKER = new URL('../../dist/sandbox/worker.js', import.meta.url);

/** As many as the queue usually runs jobs, or every other job would start a process. */
const MOST_IDLE = 2;

const MOST_INTERRUPTIONS = 3;

export type Trees = Readonly<Record<Side, FileTree>>;

export interface AnalysisOptions {
  readonly settings: CompileSettings;
  readonly onProgress?: (progress: Progress) => void;
}

const interrupted = (last: Interruption): TransientError =>
  new TransientError(
    `The analysis process was interrupted ${MOST_INTERRUPTIONS} times, and the last time it ${last.message}. Try again when the machine has CPU time and memory to spare.`,
    { cause: last },
  );

/**
 * Runs analysis in child processes, so that untrusted code can neither reach nor stall the caller.
 * Concurrent calls each get a process; some are kept between calls, for their warm memory.
 */
export class Analyser {
  readonly #limits: Limits;
  readonly #start: () => WorkerProcess;
  readonly #running = new Set<AbortController>();
  #idle: WorkerProcess[];
  #closed = false;

  /** Starts a process at once, which loads its code while the caller reads git. */
  constructor(dataDir: string, limits: Partial<Limits> = {}, script = WORKER) {
    this.#limits = { ...LIMITS, ...limits };
    this.#start = () => new WorkerProcess(script, dataDir, this.#limits);
    this.#idle = [this.#start()];
  }

  /** The estate without its plans, and with its SQL only if asked. */
  async lineage(tree: FileTree, options: AnalysisOptions & { readonly sql: boolean }): Promise<Estate> {
    const task = { kind: 'lineage', sql: options.sql } as const;
    return (await this.#answer(task, { base: tree, head: tree }, options)).estate;
  }

  async impact(trees: Trees, options: AnalysisOptions & { readonly forWarehouse?: boolean }): Promise<Impact> {
    return (await this.#answer({ kind: 'impact', forWarehouse: options.forWarehouse }, trees, options)).impact;
  }

  /** Every asset and consumer, as history stores them. */
  async states(tree: FileTree, options: AnalysisOptions): Promise<readonly State[]> {
    return (await this.#answer({ kind: 'states' }, { base: tree, head: tree }, options)).states;
  }

  async step(trees: Trees, options: AnalysisOptions): Promise<Step> {
    return (await this.#answer({ kind: 'step' }, trees, options)).step;
  }

  /** The folders of the dbt projects on either side, and of their local packages. */
  scope(trees: Trees, options: AnalysisOptions): Promise<Extract<Answer, { kind: 'scope' }>> {
    return this.#answer({ kind: 'scope' }, trees, options);
  }

  /** Analyses in progress are rejected. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const running of this.#running) running.abort(new Error('The analysis was stopped.'));
    await Promise.all(this.#idle.map((worker) => worker.close()));
  }

  /**
   * After any failure a new worker goes on from the cache. A file is given up on only when it then makes that worker
   * fail too, so what an earlier analysis left in memory is never held against it.
   */
  async #answer<Question extends Task['question']>(
    question: Question,
    trees: Trees,
    { settings, onProgress }: AnalysisOptions,
  ): Promise<Extract<Answer, Pick<Question, 'kind'>>> {
    if (this.#closed) throw new Error('The analyser is closed.');
    const { totalCpuSeconds } = this.#limits;
    const running = new AbortController();
    let [cpuSeconds, interruptions, traced] = [0, 0, false];
    const onCpu = (seconds: number) => {
      if ((cpuSeconds += seconds) > totalCpuSeconds)
        running.abort(new Error(`The analysis needed more than the limit of ${totalCpuSeconds} s of CPU time.`));
    };
    this.#running.add(running);
    // Kept by side: a model that stalls only at the head must still be analysed at the base.
    const abandoned = { base: new Map<string, string>(), head: new Map<string, string>() };
    const revision = (side: Side): Revision => ({
      files: trees[side].files,
      unavailablePackages: trees[side].unavailablePackages,
      abandoned: Object.fromEntries(abandoned[side]),
    });
    const abandon = (failure: WorkerFailure) => {
      const { work, message } = failure;
      if (!work || abandoned[work.side].has(work.file))
        throw new Error(`The analysis failed${work ? ` on ${work.file}` : ''}: ${message}`, { cause: failure });
      abandoned[work.side].set(work.file, message);
    };
    try {
      for (;;) {
        running.signal.throwIfAborted();
        const worker = traced || interruptions > 0 ? this.#start() : this.#takeWorker();
        try {
          const task = { question, settings, base: revision('base'), head: revision('head'), traced };
          const answer = await worker.run({ task, trees, signal: running.signal, onProgress, onCpu });
          await this.#keep(worker);
          return answer as Extract<Answer, Pick<Question, 'kind'>>;
        } catch (error) {
          if (error instanceof Interruption) {
            if (++interruptions === MOST_INTERRUPTIONS) throw interrupted(error);
          } else if (!(error instanceof WorkerFailure)) throw error;
          else if (traced) abandon(error);
          else traced = true;
        }
      }
    } finally {
      this.#running.delete(running);
    }
  }

  #takeWorker(): WorkerProcess {
    this.#idle = this.#idle.filter(({ alive }) => alive);
    return this.#idle.pop() ?? this.#start();
  }

  async #keep(worker: WorkerProcess): Promise<void> {
    if (this.#idle.length >= MOST_IDLE || this.#closed) await worker.close();
    else this.#idle.push(worker);
  }
}
