/** Settles each project's dialect and target: by the settings, then its profile, then a guess. */
import { type Origin, type ProjectTarget, TARGET_PARTS, type TargetPart } from '../../estate/index.js';
import { type DialectName, dialectOfAdapter } from '../../sql/dialects/index.js';
import type { CachedTree } from '../cache/workspace.js';
import type { CompileSettings, ProjectProfile, StatedSettings, TaskSettings } from '../inputs.js';
import { findProjects, isInside, joinPath } from './find.js';
import type { Reading, Variables } from './profile-file.js';
import { type Candidate, dialectOfOutput, findOutputs, likeliest } from './profile-outputs.js';

const DEFAULTS = { dialect: 'snowflake', name: 'prod', database: 'analytics', schema: 'dbt' } as const;

interface Settled {
  readonly text: string;
  readonly origin: Origin;
  readonly isAssumed: boolean;
}

/** The top level of the settings, under each entry of `projects` that holds the project, the outermost first. */
function statedFor(settings: TaskSettings, dir: string): StatedSettings & Variables {
  const entries = (settings.projects ?? [])
    .map((entry) => ({ ...entry, dir: joinPath(entry.dir) }))
    .filter((entry) => entry.dir === dir || isInside(dir, entry.dir))
    .sort((a, b) => a.dir.length - b.dir.length);
  const levels: StatedSettings[] = [settings, ...entries];
  const merged = <T>(pick: (level: StatedSettings) => Readonly<Record<string, T>> | undefined) =>
    Object.fromEntries(
      levels.flatMap((level) => Object.entries(pick(level) ?? {})).filter(([, it]) => it !== undefined),
    );
  return {
    dialect: levels.findLast(({ dialect }) => dialect)?.dialect,
    target: merged(({ target }) => target),
    vars: merged(({ vars }) => vars),
    env: merged(({ env }) => env),
  };
}

const fromSettings = (text: string): Settled => ({ text, origin: { kind: 'settings' }, isAssumed: false });
const byDefault = (part: TargetPart): Settled => ({
  text: DEFAULTS[part],
  origin: { kind: 'default' },
  isAssumed: true,
});

/** The outputs that may be production, among those of a dialect that is known already. */
export function productionOutputs(dir: string, all: readonly Candidate[], dialect?: DialectName, name?: string) {
  const matching = all.filter((output) => (dialectOfOutput(output) ?? dialect) === dialect);
  const others = dialect ? all.filter((output) => output.use === 'production' || output.name === name) : all;
  return likeliest(dir, matching.length > 0 ? matching : others, name);
}

async function readProfile(workspace: CachedTree, dir: string, settings: TaskSettings): Promise<ProjectProfile> {
  const stated = statedFor(settings, dir);
  const { candidates, notes } = await findOutputs(workspace, dir, stated);
  const wanted = stated.target?.name;
  const outputs = productionOutputs(dir, candidates, stated.dialect, wanted);
  const [output] = outputs;
  const isProduction = wanted === undefined ? output?.use !== 'development' : output?.name === wanted;
  const fromProfile = (read: (output: Candidate) => Reading, isSure: boolean): Settled | undefined => {
    const { text, isGuess } = output ? read(output) : {};
    if (!output || text === undefined) return undefined;
    const isAssumed = !isSure || isGuess === true || outputs.some((other) => read(other).text !== text);
    return { text, origin: { kind: 'profile', file: output.file }, isAssumed };
  };
  const part = (key: 'name' | 'database' | 'schema', read: (output: Candidate) => Reading): Settled => {
    const text = stated.target?.[key];
    if (text !== undefined) return fromSettings(text);
    return fromProfile(read, isProduction && !output?.isBorrowed) ?? byDefault(key);
  };
  const adapter = fromProfile(({ type }) => type, true) ?? byDefault('dialect');
  const parts: Record<TargetPart, Settled> = {
    dialect: stated.dialect ? fromSettings(stated.dialect) : adapter,
    // Code that tests for `dev` is not what production runs.
    name: part('name', ({ name }) => (isProduction ? { text: name } : {})),
    database: part('database', ({ database }) => database),
    schema: part('schema', ({ schema }) => schema),
  };
  const dialect = stated.dialect ?? dialectOfAdapter(adapter.text);
  const isUnknown = dialectOfAdapter(adapter.text) === 'generic';
  const [name, database, schema] = [parts.name.text, parts.database.text, parts.schema.text];
  const type = isUnknown || dialectOfAdapter(adapter.text) === dialect ? adapter.text : dialect;
  const found: ProjectTarget = {
    dialect,
    target: { name, database, schema },
    ...(output && { profile: { file: output.file, line: output.line } }),
    ...(isUnknown && { adapter: adapter.text }),
    assumed: TARGET_PARTS.filter((key) => parts[key].isAssumed),
    origins: {
      dialect: parts.dialect.origin,
      name: parts.name.origin,
      database: parts.database.origin,
      schema: parts.schema.origin,
    },
    ...(notes.length > 0 && { notes }),
  };
  const fields = output && isProduction ? { ...output.fields, profile_name: output.profile } : {};
  return { ...found, fields: { type, ...fields, ...stated.target } };
}

/** What one revision says of each of its projects, by folder. Those in `known` are left as they are. */
export async function readProfiles(
  workspace: CachedTree,
  settings: TaskSettings,
  known: Readonly<Record<string, ProjectProfile>> = {},
): Promise<Record<string, ProjectProfile>> {
  const profiles = new Map(Object.entries(known));
  for (const dir of findProjects(workspace.tree, settings.dirs))
    if (!profiles.has(dir)) profiles.set(dir, await readProfile(workspace, dir, settings));
  return Object.fromEntries(profiles);
}

/** The settings to compile with. What is said of no one project is said of the first. */
export function withProfiles(
  settings: TaskSettings,
  profiles: Readonly<Record<string, ProjectProfile>>,
): CompileSettings {
  const [first] = Object.values(profiles);
  const { dialect, ...target } = DEFAULTS;
  return {
    ...settings,
    profiles,
    dialect: first?.dialect ?? settings.dialect ?? dialect,
    target: first?.target ?? target,
  };
}

/** One project's own settings, and where they came from. */
export function settingsOf(
  settings: CompileSettings,
  dir: string,
): { settings: CompileSettings; found: ProjectTarget } {
  const { profiles = {}, ...rest } = settings;
  const { vars, env } = statedFor(settings, dir);
  const profile = Object.hasOwn(profiles, dir) ? profiles[dir] : undefined;
  if (profile) {
    const { fields, ...found } = profile;
    return { settings: { ...rest, vars, env, dialect: found.dialect, target: { ...fields, ...found.target } }, found };
  }
  const { name, database, schema } = settings.target;
  const origin = { kind: 'settings' } as const;
  const origins = { dialect: origin, name: origin, database: origin, schema: origin };
  const found = { dialect: settings.dialect, target: { name, database, schema }, assumed: [], origins };
  return { settings: { ...rest, vars, env }, found };
}
