import type { Problem, ProjectTarget } from '../../estate/index.js';
import type { CachedTree } from '../cache/workspace.js';
import type { CompileSettings } from '../inputs.js';
import { dataOf, entriesOf, field, lineOf, mapLeaves, recordsOf, textOf, textsOf, type Data } from './data.js';
import { readLoomProjects } from './declarations.js';
import { readDependencies, type MissingPackage } from './dependencies.js';
import { joinPath } from './find.js';
import { DBT, dbtMacros, readMacros, type Macros } from './macros.js';
import { listContents, readPackage, type Contents, type Package } from './package.js';
import { settingsOf } from './profiles.js';
import { YamlJinja } from './yaml-jinja.js';
import { readYamlFile, readYamlFiles } from './yaml.js';

export interface PropertyFile {
  readonly file: string;
  readonly path: string;
  readonly data: Data;
}

/** A package as one project sees it. */
export interface Member extends Package {
  readonly contents: Contents;
  readonly properties: readonly PropertyFile[];
  /** What `var()` sees from this package's nodes. */
  readonly vars: Data;
  /** For this package's property files. */
  readonly jinja: YamlJinja;
  /** Present where several projects have it. It ends the ids of this copy's nodes, and is empty for one copy. */
  readonly idSuffix?: string;
}

/** The estate's id for what dbt calls `uniqueId`. */
export const idIn = ({ idSuffix = '' }: Member, uniqueId: string): string => uniqueId + idSuffix;

export interface DbtProject {
  /** With its own dialect, target, vars and env. */
  readonly settings: CompileSettings;
  /** Where its dialect and target came from. */
  readonly found: ProjectTarget;
  readonly assumed: ProjectTarget['assumed'];
  readonly root: Member;
  /** The root first. */
  readonly members: readonly Member[];
  /** By package, dbt's own included. */
  readonly macros: ReadonlyMap<string, Macros>;
  /** For dbt_project.yml files, which see only the vars of vars.yml and the command line. */
  readonly jinja: YamlJinja;
  readonly dispatch: ReadonlyMap<string, readonly string[]>;
  readonly quoting: Data;
  /** What we could not see, and so cannot say that a macro or a node is absent from. */
  readonly missingPackages: readonly MissingPackage[];
  readonly unreadMacros: readonly string[];
  readonly unreadProperties: readonly string[];
  readonly upstreamProjects: readonly string[];
  readonly loomProjects: readonly string[];
}

/** The root's vars.yml, which dbt reads from 1.12 on. */
async function readVarsFile(workspace: CachedTree, root: Package, problems: Problem[]): Promise<Data> {
  const file = joinPath(root.dir, 'vars.yml');
  if (!workspace.has(file)) return {};
  const outcome = await readYamlFile(workspace, file);
  if ('issue' in outcome) problems.push({ ...outcome.issue, file });
  const vars = 'value' in outcome ? dataOf(mapLeaves(outcome.value.vars)) : {};
  if (entriesOf(vars).length > 0 && entriesOf(root.settings.vars).length > 0) {
    const message =
      'Both vars.yml and dbt_project.yml set vars. dbt 1.12 refuses that, and older ones ignore vars.yml.';
    problems.push({ severity: 'gap', code: 'invalid-project', file, line: 1, message, fix: 'Keep them in one file.' });
  }
  return vars;
}

function varsFor(pkg: Package, rootVars: readonly unknown[], settings: CompileSettings): Data {
  const levels = [pkg.settings.vars, ...rootVars].flatMap((vars) => [vars, field(dataOf(vars), pkg.name)]);
  return Object.fromEntries([...levels, settings.vars].flatMap((level) => entriesOf(mapLeaves(level))));
}

/** Undefined when its dbt_project.yml is broken. */
export async function readProject(
  workspace: CachedTree,
  dir: string,
  shared: CompileSettings,
  problems: Problem[],
): Promise<DbtProject | undefined> {
  const { settings, found } = settingsOf(shared, dir);
  const own = await readPackage(workspace, dir, true);
  if ('severity' in own) return void problems.push(own);
  const dependencies = await readDependencies(workspace, own, settings.unavailablePackages);
  problems.push(...dependencies.problems);

  const fileVars = await readVarsFile(workspace, own, problems);
  const jinja = new YamlJinja(settings, { ...fileVars, ...settings.vars }, workspace);
  const renderIn = (pkg: Package) => (value: unknown) =>
    jinja.render(value, { file: pkg.file, line: lineOf(value) }, problems);
  const macros = new Map([[DBT, dbtMacros(settings.dialect)]]);
  const unreadMacros: string[] = [];
  const unreadProperties: string[] = [];

  const readMember = async (pkg: Package): Promise<Member> => {
    const contents = await listContents(workspace, pkg, renderIn(pkg));
    const read = await readMacros(
      workspace,
      pkg,
      contents.macros.map(({ file }) => file),
    );
    if (pkg.name !== DBT) macros.set(pkg.name, read.macros);
    problems.push(...read.problems);
    unreadMacros.push(...read.unread);
    const parsed = await readYamlFiles(
      workspace,
      contents.properties.map(({ file }) => file),
    );
    const properties = contents.properties.flatMap(({ file, path }) => {
      const outcome = parsed.get(file);
      if (outcome && 'value' in outcome) return [{ file, path, data: outcome.value }];
      if (outcome) problems.push({ ...outcome.issue, file });
      unreadProperties.push(file);
      return [];
    });
    const vars = varsFor(pkg, [own.settings.vars, fileVars], settings);
    return { ...pkg, contents, properties, vars, jinja: new YamlJinja(settings, vars, workspace) };
  };

  const root = await readMember(own);
  const members = [root];
  for (const pkg of dependencies.packages) members.push(await readMember(pkg));
  const orders = recordsOf(renderIn(own)(own.settings.dispatch));
  return {
    settings,
    found,
    assumed: found.assumed,
    root,
    members,
    macros,
    jinja,
    dispatch: new Map(orders.map((order) => [textOf(order.macro_namespace) ?? '', textsOf(order.search_order)])),
    quoting: dataOf(renderIn(own)(own.settings.quoting)),
    missingPackages: dependencies.missing,
    unreadMacros,
    unreadProperties,
    upstreamProjects: dependencies.projects,
    loomProjects: await readLoomProjects(workspace, dir),
  };
}
