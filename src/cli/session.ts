import { prepareDataDir } from '../project/data-dir.js';
import type { Project } from '../project/project.js';
import type { Workspace } from '../project/workspace.js';
import { SandboxedAnalyser } from '../sandbox/analyser.js';
import type { AnalysisProgress } from '../sandbox/protocol.js';
import type { CommonOptions, ProjectOptions } from './options.js';
import { progressLine } from './progress.js';

/** Opens no database. It starts the analysis process first, so that the two processes load their code side by side. */
export async function inProject<T>(
  options: ProjectOptions,
  work: (project: Project, onProgress: (progress: AnalysisProgress) => void) => Promise<T>,
): Promise<T> {
  const dataDir = prepareDataDir(options.dataDir);
  const analyser = new SandboxedAnalyser(dataDir);
  const progress = progressLine(process.stderr);
  try {
    const { Project } = await import('../project/project.js');
    return await work(await Project.inFolder({ analyser, dataDir }, options), progress.update);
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
