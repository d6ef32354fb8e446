import type { Workspace } from '../project/workspace.js';
import { type Analyser, openAnalyser, type Progress } from '../sandbox/index.js';
import type { CommonOptions } from './options.js';
import { progressLine } from './progress.js';

export interface Session {
  readonly analyser: Analyser;
  readonly onProgress: (progress: Progress) => void;
}

/** Starts the analysis process first, so that the two processes load their code side by side. */
export async function inSession<T>({ dataDir }: CommonOptions, work: (session: Session) => Promise<T>): Promise<T> {
  const analyser = openAnalyser(dataDir);
  const progress = progressLine(process.stderr);
  try {
    return await work({ analyser, onProgress: progress.update });
  } finally {
    progress.clear();
    await analyser.close();
  }
}

/** For the commands that need the database too. */
export async function inWorkspace<T>(
  { dataDir }: CommonOptions,
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const { openWorkspace } = await import('../project/workspace.js');
  const workspace = await openWorkspace({ dataDir });
  try {
    return await work(workspace);
  } finally {
    await workspace.close();
  }
}
