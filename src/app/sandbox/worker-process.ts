import { type ChildProcess, fork } from 'node:child_process';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { FileTree } from '../../dbt/index.js';
import type { Limits } from './limits.js';
import {
  type Answer,
  type FromWorker,
  type Progress,
  type Side,
  type Status,
  STATUS_FD,
  type Task,
  type ToWorker,
  type Work,
} from './protocol.js';

/** Under the 8 MB that systems give a process's main thread. */
const STACK_KILOBYTES = 6000;
const KEPT_STDERR = 8000;

/** The worker stalled, died or threw. `message` completes "This file was not analysed: …". */
export class WorkerFailure extends Error {
  override readonly name = 'WorkerFailure';

  constructor(
    message: string,
    /** The file in progress at the time, if any. */
    readonly work: Work | undefined,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export interface Assignment {
  readonly task: Task;
  readonly trees: Readonly<Record<Side, FileTree>>;
  readonly signal: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

interface Listener {
  message(message: FromWorker): void;
  status(status: Status): void;
  death(): void;
}

/** One analysis process, which does one task at a time. */
export class WorkerProcess {
  readonly #child: ChildProcess;
  readonly #limits: Limits;
  readonly #closed: Promise<void>;
  #stderr = '';
  #alive = true;
  #listener: Listener | undefined;

  constructor(script: URL, dataDir: string, limits: Limits) {
    this.#limits = limits;
    this.#child = fork(script, [dataDir], {
      env: {},
      execArgv: [
        `--max-old-space-size=${limits.heapMegabytes}`,
        '--max-semi-space-size=64',
        // An analysis is over before inlining has repaid the time spent compiling it.
        '--no-turbo-inlining',
        `--stack-size=${STACK_KILOBYTES}`,
        '--disallow-code-generation-from-strings',
      ],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'ipc'],
    });
    const statuses = this.#child.stdio[STATUS_FD];
    if (statuses instanceof Readable) {
      createInterface(statuses).on('line', (line) => this.#listener?.status(JSON.parse(line) as Status));
    }
    this.#child.stderr?.on(
      'data',
      (chunk: Buffer) => (this.#stderr = (this.#stderr + chunk.toString()).slice(-KEPT_STDERR)),
    );
    this.#child.on('message', (message: FromWorker) => this.#listener?.message(message));
    // A failed start or send is followed by `close`, which reports it.
    this.#child.on('error', (error) => (this.#stderr += `\n${error.stack}`));
    this.#closed = new Promise((resolve) => {
      this.#child.on('close', () => {
        this.#alive = false;
        this.#listener?.death();
        resolve();
      });
    });
  }

  get alive(): boolean {
    return this.#alive;
  }

  /** After a rejection the process is killed, as its state is unknown. */
  async run({ task, trees, signal, onProgress }: Assignment): Promise<Answer> {
    const { fileSeconds } = this.#limits;
    let work: Work | undefined;
    let deadline: NodeJS.Timeout | undefined;
    let abort = (): void => undefined;
    try {
      signal.throwIfAborted();
      return await new Promise<Answer>((resolve, reject) => {
        abort = () => reject(signal.reason as Error);
        signal.addEventListener('abort', abort);
        // If it is this process that was held up, newer statuses are waiting to be read first.
        const expire = (late: Work) =>
          setImmediate(() => {
            if (work === late) reject(new WorkerFailure(`it took longer than the limit of ${fileSeconds} s.`, late));
          });
        this.#listener = {
          status: (status) => {
            clearTimeout(deadline);
            work = status.kind === 'work' ? status : undefined;
            if (work) deadline = setTimeout(expire, fileSeconds * 1000, work);
            if (status.kind === 'progress') onProgress?.(status);
          },
          message: (message) => {
            if (message.kind === 'answer') resolve(message.answer);
            else if (message.kind === 'read') this.#answerRead(message, trees[message.side]).catch(reject);
            else {
              const { error } = message;
              const reason = `it met an internal error (${error.message}).`;
              setImmediate(() => reject(new WorkerFailure(reason, work, { cause: error })));
            }
          },
          death: () => reject(this.#causeOfDeath(work)),
        };
        this.#send({ kind: 'task', task });
      });
    } catch (error) {
      this.#child.kill('SIGKILL');
      throw error;
    } finally {
      clearTimeout(deadline);
      signal.removeEventListener('abort', abort);
      this.#listener = undefined;
    }
  }

  /** Lets an idle process finish writing its cache. */
  close(): Promise<void> {
    this.#send({ kind: 'stop' });
    return this.#closed;
  }

  #send(message: ToWorker): void {
    if (this.#child.connected) this.#child.send(message);
  }

  async #answerRead({ request, paths }: FromWorker & { kind: 'read' }, tree: FileTree): Promise<void> {
    this.#send({ kind: 'texts', request, texts: await tree.read(paths) });
  }

  #causeOfDeath(work: Work | undefined): WorkerFailure {
    const { signalCode, exitCode } = this.#child;
    // Ctrl-C and a service manager signal the whole process group, and no file is to blame.
    if (signalCode === 'SIGINT' || signalCode === 'SIGTERM') return new WorkerFailure('it was interrupted.', undefined);
    // V8 aborts with no status of its own for this.
    const reason = /heap out of memory|invalid (table )?size/i.test(this.#stderr)
      ? `it needed more than the limit of ${this.#limits.heapMegabytes} MB of memory.`
      : `it ended the analysis process (${signalCode ?? `status ${exitCode}`}).`;
    return new WorkerFailure(reason, work, { cause: this.#stderr });
  }
}
