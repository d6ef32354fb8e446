import ignore from 'ignore';
import type { Problem } from '../../estate/index.js';
import type { CachedTree } from '../cache/workspace.js';
import { textOf, textsOf, type Data } from './data.js';
import { isCodeFile, isInside, isProse, joinPath, MARKDOWN, pathIn, PROJECT_FILE } from './find.js';
import { readYamlFile } from './yaml.js';

/** A folder with a dbt_project.yml: a project itself, or one that it uses. */
export interface Package {
  readonly name: string;
  readonly dir: string;
  readonly file: string;
  /** Its dbt_project.yml, with Jinja not yet rendered. */
  readonly settings: Data;
  /** False for a package that was downloaded, which no pull request edits. */
  readonly editable: boolean;
}

export interface PackageFile {
  readonly file: string;
  /** From the folder that was searched, such as `staging/orders.sql`. */
  readonly path: string;
}

export type Contents = Readonly<
  Record<
    | 'models'
    | 'seeds'
    | 'snapshots'
    | 'tests'
    | 'fixtures'
    | 'analyses'
    | 'macros'
    | 'functions'
    | 'properties'
    | 'docs'
    | 'strays',
    readonly PackageFile[]
  >
>;

export async function readPackage(workspace: CachedTree, dir: string, editable: boolean): Promise<Package | Problem> {
  const file = joinPath(dir, PROJECT_FILE);
  const outcome = await readYamlFile(workspace, file);
  if ('issue' in outcome) return { ...outcome.issue, file };
  const name = textOf(outcome.value.name);
  if (name && /^[^\d\W]\w*$/.test(name)) return { name, dir, file, settings: outcome.value, editable };
  const message = name ? `The project's name, "${name}", is not valid.` : 'The project has no name.';
  const fix = 'Set `name:` to letters, digits and underscores, not starting with a digit.';
  return { severity: 'fault', code: 'invalid-project', file, line: 1, message, fix };
}

export async function listContents(
  workspace: CachedTree,
  pkg: Package,
  render: (value: unknown) => unknown,
): Promise<Contents> {
  const isIgnored = await readIgnores(workspace, pkg.dir);
  const folders = (fallback: string, ...keys: string[]) =>
    textsOf(render(keys.map((key) => pkg.settings[key]).find(Boolean) ?? fallback));
  const search = (searched: readonly string[], extension: RegExp): PackageFile[] => {
    const found = new Map<string, PackageFile>();
    for (const folder of searched) {
      const dir = joinPath(pkg.dir, folder);
      for (const file of workspace.under(dir)) {
        const path = pathIn(dir, file);
        if (extension.test(file) && !SKIPPED.test(path) && !isIgnored(file)) found.set(file, { file, path });
      }
    }
    return [...found.values()];
  };
  const models = folders('models', 'model-paths', 'source-paths');
  const seeds = folders('seeds', 'seed-paths', 'data-paths');
  const snapshots = folders('snapshots', 'snapshot-paths');
  const tests = folders('tests', 'test-paths');
  const macros = folders('macros', 'macro-paths');
  const analyses = folders('analyses', 'analysis-paths');
  const functions = folders('functions', 'function-paths');
  const everywhere = [...models, ...seeds, ...snapshots, ...tests, ...macros, ...analyses, ...functions];
  return {
    models: search(models, /\.(sql|py)$/i),
    seeds: search(seeds, /\.csv$/i),
    snapshots: search(snapshots, /\.sql$/i),
    tests: search(tests, /\.sql$/i).filter(({ path }) => !/^(generic|fixtures)\//.test(path)),
    fixtures: search(
      tests.map((folder) => `${folder}/fixtures`),
      /\.(csv|sql)$/i,
    ),
    analyses: search(analyses, /\.sql$/i),
    macros: search([...macros, ...tests.map((folder) => `${folder}/generic`)], /\.sql$/i),
    functions: search(functions, /\.(sql|py)$/i),
    // Another release of dbt, or a plugin, may read these.
    strays: search([...models, ...seeds, ...snapshots, ...macros, ...functions], /./).filter(
      ({ file }) => !isCodeFile(file) && !isProse(file),
    ),
    properties: search(everywhere, /\.ya?ml$/i),
    docs: search(pkg.settings['docs-paths'] ? folders('docs', 'docs-paths') : everywhere, MARKDOWN),
  };
}

/** Editors' hidden and backup files, and what a search of the project's own folder would wrongly meet. */
const SKIPPED = /(^|\/)[.#~][^/]*$|^(dbt_packages\/|dbt_project\.yml$)/;

async function readIgnores(workspace: CachedTree, dir: string): Promise<(file: string) => boolean> {
  const file = joinPath(dir, '.dbtignore');
  const outcome = workspace.has(file) ? await workspace.deriveOne('text', file, (value) => ({ value })) : undefined;
  if (!outcome || 'issue' in outcome) return () => false;
  const patterns = ignore({ ignorecase: false, allowRelativePaths: true }).add(outcome.value);
  return (path) => isInside(path, dir) && patterns.ignores(pathIn(dir, path));
}
