/** `--project` may name one of a repository's projects. What the change does to the others is then not known. */
import { findProjects, isInside, joinPath, PROJECT_FILE } from '../dbt/project/find.js';
import type { Problem } from '../estate/index.js';
import type { Impact } from '../impact/index.js';
import type { Project } from '../project/project.js';
import type { Trees } from '../sandbox/protocol.js';

const MAX_NAMED = 5;

export async function unseenProjectGaps(
  project: Project,
  trees: Trees,
  changed: readonly string[],
  { verdict }: Impact,
): Promise<Problem[]> {
  if (project.folder === project.root) return [];
  const own = findProjects(trees.head, project.dirs);
  const others = findProjects(trees.head, ['.']).filter((dir) => !own.includes(dir));
  if (others.length === 0) return [];
  const foldersOf = async (dirs: readonly string[]) =>
    (await project.host.analyser.run('scope', trees, { settings: { ...project.compileSettings, dirs } })).folders;
  const ownFolders = await foldersOf(project.dirs);
  // Its local packages were analysed with it.
  const unseen = others.filter((dir) => !ownFolders.includes(dir));
  const [first] = unseen;
  if (first === undefined) return [];

  const isAmong = (folders: readonly string[]) => (file: string) => folders.some((folder) => isInside(file, folder));
  // A project holds the folders of those beneath it, but does not read them.
  const theirs = (await foldersOf(unseen)).filter(
    (folder) => !own.some((dir) => dir !== folder && isInside(dir, folder)),
  );
  const shared = changed.filter(isAmong(ownFolders)).find(isAmong(theirs));
  if (shared === undefined && verdict !== 'changes-data' && verdict !== 'breaking') return [];
  const names = unseen.slice(0, MAX_NAMED).join(', ') + (unseen.length > MAX_NAMED ? ' and more' : '');
  const why = shared === undefined ? 'may read the models that change' : `may use ${shared} too`;
  return [
    {
      file: shared ?? joinPath(first, PROJECT_FILE),
      line: 1,
      severity: 'gap',
      code: 'missing-project',
      message: `The repository's other dbt projects (${names}) were not analysed, and ${why}.`,
      fix: "Run it at the repository's root, without --project.",
    },
  ];
}
