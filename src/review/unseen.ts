/** `--project` or the settings may name some of a repository's projects. What the change does to the others is then not known. */
import { findProjects, isInside, joinPath, PROJECT_FILE } from '../dbt/project/find.js';
import type { Problem } from '../estate/index.js';
import type { Impact } from '../impact/index.js';
import type { Project } from '../project/project.js';
import type { Trees } from '../sandbox/protocol.js';

const MAX_NAMED = 5;

/** A project that moves into the folders that are analysed would pass for a new one, whatever else was done to it. */
export function movedInGaps({ dirs }: Project, { base, head }: Trees): Problem[] {
  const come = findProjects(head, dirs).find((dir) => !base.files.has(joinPath(dir, PROJECT_FILE)));
  if (come === undefined) return [];
  const own = findProjects(base, dirs);
  const gone = findProjects(base, ['.']).find(
    (dir) => !own.includes(dir) && !head.files.has(joinPath(dir, PROJECT_FILE)),
  );
  if (gone === undefined) return [];
  return [
    {
      file: joinPath(come, PROJECT_FILE),
      line: 1,
      severity: 'gap',
      code: 'missing-project',
      message: `The project in ${come} may be the one that was in ${gone}, which was not analysed, so they were not compared.`,
      fix: "Run it at the repository's root, with `.` among the `projects` of the settings.",
    },
  ];
}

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
