import { TransientError } from '../errors/index.js';
import { GitNotFound, RemoteError } from '../git/index.js';
import { SandboxedAnalyser } from '../sandbox/analyser.js';
import type { Analyser } from '../sandbox/protocol.js';
import { isBusy, isDiskFull, openStore, type Store } from '../store/index.js';
import { prepareDataDir } from './data-dir.js';

/** What a long-running process holds open. */
export interface Workspace {
  readonly dataDir: string;
  readonly store: Store;
  readonly analyser: Analyser;
  close(): Promise<void>;
}

export async function openWorkspace(
  options: { readonly dataDir?: string; readonly analyser?: Analyser } = {},
): Promise<Workspace> {
  const dataDir = prepareDataDir(options.dataDir);
  const store = await openStore(dataDir);
  const analyser = options.analyser ?? new SandboxedAnalyser(dataDir);
  return {
    dataDir,
    store,
    analyser,
    async close() {
      await analyser.close();
      await store.destroy();
    },
  };
}

/** Whether the sandbox, git or the store failed for a reason that may pass, or that the operator can remove. */
export const isTransientFault = (error: unknown): boolean =>
  [TransientError, RemoteError, GitNotFound].some((kind) => error instanceof kind) ||
  isBusy(error) ||
  isDiskFull(error);
