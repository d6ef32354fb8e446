/**
 * Everything else that dbt reads for a whole project. The lists here are of what is modelled or harmless: an edit to
 * anything else is unknown. docs/dbt.md repeats the harmless ones.
 */
import { posix } from 'node:path';
import ignore from 'ignore';
import { type Asset, queriesOf, type Unanalysed } from '../estate/index.js';
import { wordSet } from '../sql/index.js';
import { overridingMacros } from './assets/machinery.js';
import { PROJECT_HOOKS } from './assets/operations.js';
import { ACCOUNTED_PROPERTIES, jsonOf } from './assets/settings.js';
import { wordsOf } from './assets/untaken.js';
import { digest, digestOf } from './cache/digest.js';
import type { CachedTree } from './cache/workspace.js';
import { reachOf } from './context/reach.js';
import { NAMING_MACROS } from './passes/names.js';
import { entriesOf, lineOf, recordsOf, textOf } from './project/data.js';
import { joinPath, pathIn } from './project/find.js';
import type { Parsed } from './project/node.js';
import { requiredAdapters } from './project/profile-guess.js';
import { findOutputs, likeliest, Surroundings } from './project/profile-outputs.js';
import type { Member, DbtProject } from './project/project.js';

const SECTIONS = `models seeds snapshots sources analyses tests data_tests unit_tests exposures metrics functions`;

const PROJECT_KEYS =
  wordSet(`${SECTIONS} semantic-models saved-queries ${PROJECT_HOOKS.join(' ')} name vars dispatch quoting flags
  model-paths seed-paths snapshot-paths test-paths macro-paths analysis-paths function-paths docs-paths source-paths
  data-paths packages-install-path modules-path
  version config-version asset-paths target-path log-path clean-targets dbt-cloud`);

const HARMLESS_FLAGS = wordSet(`send_anonymous_usage_stats use_colors use_colors_file printer_width partial_parse debug
  log_format log_format_file log_level log_level_file write_json`);

/** At worst dbt refuses to run, which changes no one table. */
const STOPS_AT_WORST = /^(require-dbt-version|query-comment|flags\.require_generic_test_arguments_property)$/;

const PROPERTY_FILE_KEYS = wordSet(`${SECTIONS} semantic_models saved_queries groups macros version anchors`);

const SOURCE_KEYS = wordSet('tables database schema project dataset catalog overrides');

const UNMODELLED = 'Callisto does not model it.';

function setting(path: string, value: unknown, file: string, line: number): Unanalysed {
  const text = jsonOf(value);
  return { name: `\`${path}\` in ${file}`, why: UNMODELLED, file, line, value: text, digest: digest(text) };
}

const outside = (data: unknown, known: ReadonlySet<string>) => entriesOf(data).filter(([key]) => !known.has(key));

function projectSettings({ file, settings }: Member, project: string): Unanalysed[] {
  const flags = outside(settings.flags, HARMLESS_FLAGS).map(([key, value]) => [`flags.${key}`, value] as const);
  // A comment's template runs before every query, so a mistake in it stops them all.
  const others = entriesOf(settings).filter(([key, value]) =>
    key === 'query-comment' ? /\{[{%].*\w\(/s.test(jsonOf(value)) : !PROJECT_KEYS.has(key),
  );
  return [...others, ...flags].map(([key, value]) => ({
    ...setting(key, value, file, lineOf(key.startsWith('flags.') ? settings.flags : value)),
    ...(!STOPS_AT_WORST.test(key) && { reaches: { project } }),
  }));
}

function propertySettings({ name, properties }: Member): Unanalysed[] {
  return properties.flatMap(({ file, data }) => [
    // An `x-` key holds YAML anchors, and an edit to one shows where it is used.
    ...outside(data, PROPERTY_FILE_KEYS)
      .filter(([key]) => !key.startsWith('x-'))
      .map(([key, value]) => setting(key, value, file, lineOf(value))),
    ...recordsOf(data.sources).flatMap((source) => {
      const others = outside(source, SOURCE_KEYS).filter(([key]) => !ACCOUNTED_PROPERTIES.has(key));
      const assets = () =>
        recordsOf(source.tables).map((table) => `source.${name}.${textOf(source.name)}.${textOf(table.name)}`);
      return others.map(([key, value]) => ({
        ...setting(`${textOf(source.name)}.${key}`, value, file, lineOf(source)),
        reaches: { assets: assets() },
      }));
    }),
  ]);
}

/** Both sides are compiled with the base's profile, so an edit to what production may use shows only here. */
async function profileSettings(workspace: CachedTree, { root, settings, found }: DbtProject): Promise<Unanalysed[]> {
  const place = await Surroundings.of(workspace, root.dir);
  const { candidates, broken } = await findOutputs(place, settings);
  const real = candidates.filter(({ isExample }) => !isExample);
  const name = found.origins.name.kind === 'settings' ? found.target.name : undefined;
  const likely = likeliest(place, real, name);
  const read = likely.filter((output, index) => index === 0 || output.use !== 'development' || output.name === name);
  const reaches = { project: root.dir };
  const why = 'Both sides were analysed with the profile of the base.';
  const entries = real
    .filter((output) => output.use === 'production' || read.includes(output))
    .flatMap(({ file, line, profile, name: output, isDefault, digests, type, database, schema, fields }) => {
      // Any other value may be a credential.
      const shown = new Map(Object.entries(fields));
      for (const [key, { text, isGuess }] of Object.entries({ type, database, schema }))
        if (text !== undefined && !isGuess) shown.set(key, text);
      const entry = (path: string, text: string | undefined, hash: string): Unanalysed => ({
        name: `For \`${root.name}\`, \`${profile}.${path}\` in ${file}`,
        why,
        file,
        line,
        reaches,
        digest: hash,
        ...(text !== undefined && { value: jsonOf(text) }),
      });
      return [
        ...Object.entries(digests).map(([key, hash]) => entry(`outputs.${output}.${key}`, shown.get(key), hash)),
        ...(isDefault ? [entry('target', output, digest(output))] : []),
      ];
    });
  const unread = broken.map(({ file, line, message }) => ({
    ...fileEntry(workspace, file, message),
    name: `For \`${root.name}\`, the file \`${file}\``,
    line,
    reaches,
  }));
  return [...unread, ...entries];
}

/** Where no profile or setting is sure of the dialect, the adapter that is installed tells of a move to another. */
async function installedAdapters(workspace: CachedTree, { root, found }: DbtProject): Promise<Unanalysed[]> {
  if (found.origins.dialect.kind !== 'requirements' && !found.assumed.includes('dialect')) return [];
  const adapters = await requiredAdapters(await Surroundings.of(workspace, root.dir));
  const [file] = adapters.values();
  if (file === undefined) return [];
  const value = jsonOf([...adapters.keys()].sort().join(', '));
  const [name, why] = [`The adapter of \`${root.name}\``, 'Both sides were analysed in the dialect of the base.'];
  return [{ name, why, file, line: 1, value, digest: digest(value), counts: 'edit', reaches: { project: root.dir } }];
}

function fileEntry(workspace: CachedTree, file: string, why: string): Unanalysed {
  return { name: `The file \`${file}\``, why, file, line: 1, digest: workspace.contentId(file) };
}

function otherFiles(workspace: CachedTree, { root, members }: DbtProject): Unanalysed[] {
  const strays = members.filter(({ editable }) => editable).flatMap(({ contents }) => contents.strays);
  const catalogs = joinPath(root.dir, 'catalogs.yml');
  return [
    ...strays.map(({ file }) =>
      fileEntry(workspace, file, "It lies among dbt's files, and Callisto does not know its kind."),
    ),
    ...(workspace.has(catalogs)
      ? [{ ...fileEntry(workspace, catalogs, UNMODELLED), reaches: { project: root.dir } }]
      : []),
  ];
}

const DATA_PATH = /['"](?:\.\/)?([\w*][\w*./-]{0,200}\.(?:csv|tsv|parquet|json|jsonl|ndjson|xlsx))['"\\]/g;

/** The files that SQL reads straight from the repository, as DuckDB's `read_csv('data/*.csv')` does. */
export function dataPathsIn(asset: Asset): string[] {
  const texts = [
    ...queriesOf(asset).map(({ sql }) => sql),
    ...(asset.hooks?.statements ?? []).map(({ text }) => text),
    // `{name}` is the table's, in a source's `external_location`.
    ...(asset.settings ?? []).map(({ value }) => value.replace(/\{\w+\}/g, '*')),
  ];
  return texts.flatMap((text) => [...text.matchAll(DATA_PATH)].map(([, path = '']) => path));
}

/** The assets, and by id the data files that some of them name. */
interface BuiltAssets {
  readonly assets: readonly Asset[];
  readonly dataPaths: ReadonlyMap<string, readonly string[]>;
}

function dataFiles(workspace: CachedTree, { root }: DbtProject, { assets, dataPaths }: BuiltAssets): Unanalysed[] {
  const readers = new Map<string, string[]>();
  for (const { id, project } of dataPaths.size > 0 ? assets : [])
    for (const path of (project === root.dir && dataPaths.get(id)) || [])
      readers.set(path, [...(readers.get(path) ?? []), id]);
  return [...readers].flatMap(([path, ids]) => {
    const pattern = ignore().add(`/${posix.normalize(path)}`);
    const files = workspace.under(root.dir).filter((file) => pattern.ignores(pathIn(root.dir, file)));
    const [first] = files;
    if (first === undefined) return [];
    const content = digestOf(files.map((file) => [file, workspace.contentId(file)]));
    const entry = fileEntry(workspace, first, 'SQL reads it from the repository.');
    return [
      { ...entry, name: `The data in \`${path}\``, digest: content, reaches: { assets: ids }, counts: 'edit' as const },
    ];
  });
}

function otherMacros(project: DbtProject, nodes: readonly Parsed[]): Unanalysed[] {
  const own = project.members.filter(({ editable }) => editable);
  const reach = reachOf(project, project.root);
  const macros = own.flatMap(({ name }) => [...(project.macros.get(name)?.values() ?? [])]);
  const entry = ({ id, name, file, line }: (typeof macros)[number], why: string): Unanalysed => ({
    name: `The macro \`${own.length > 1 ? id : name}\`, or one that it calls,`,
    why,
    file,
    line,
    digest: reach.digest(name),
  });
  const naming = macros.filter(({ name }) => NAMING_MACROS.includes(name));
  const sendingSql = macros.filter(({ source }) => /\b(run_query|statement)\s*\(/.test(source));
  const roots = () => [
    ...new Set(nodes.filter((node) => node.project === project).flatMap(wordsOf)),
    ...[...naming, ...overridingMacros(project)].map(({ name }) => name),
    ...macros.map(({ name }) => name).filter((name) => /^test_|__materialization_/.test(name)),
  ];
  const called = new Set(sendingSql.length > 0 ? reach.macros(roots().join(' ')) : []);
  return [
    ...naming.map((macro) => entry(macro, 'What it names relations under another target is not analysed.')),
    ...sendingSql
      .filter((macro) => !called.has(macro))
      .map((macro) => ({
        ...entry(macro, 'It runs SQL, and a job may call it with `dbt run-operation`.'),
        counts: 'edit' as const,
      })),
  ];
}

/** `nodes` are all that have a template, enabled or not. */
export async function unanalysedIn(
  workspace: CachedTree,
  project: DbtProject,
  nodes: readonly Parsed[],
  assets: BuiltAssets,
): Promise<Unanalysed[]> {
  const own = project.members.filter(({ editable }) => editable);
  return [
    ...projectSettings(project.root, project.root.dir),
    ...own.flatMap(propertySettings),
    ...(await profileSettings(workspace, project)),
    ...(await installedAdapters(workspace, project)),
    ...otherFiles(workspace, project),
    ...dataFiles(workspace, project, assets),
    ...otherMacros(project, nodes),
  ];
}
