/** Settles each project's dialect and target: by the settings, then its profile, then a guess. */
import { type Origin, type ProjectTarget, TARGET_PARTS, type TargetPart } from '../../estate/index.js';
import { DIALECT, type DialectName, dialectOfAdapter, DIALECTS } from '../../sql/dialects/index.js';
import type { CachedTree } from '../cache/workspace.js';
import type { CompileSettings, ProjectProfile, StatedSettings, TaskSettings } from '../inputs.js';
import { findProjects, isInside, joinPath, PROJECT_FILE } from './find.js';
import type { Reading, Variables } from './profile-file.js';
import { adapterBySql, KNOWN_DIALECTS, requiredAdapters } from './profile-guess.js';
import {
  type Candidate,
  findOutputs,
  isForDevelopment,
  likeliest,
  type Outputs,
  Surroundings,
} from './profile-outputs.js';

const DEFAULTS = { dialect: 'snowflake', name: 'prod', database: 'analytics', schema: 'dbt' } as const;

interface Settled {
  readonly text: string;
  readonly origin: Origin;
  readonly isAssumed: boolean;
}

/** The top level, then each entry of `projects` for its folder or one above it, unless that is another project's. */
function statedFor(
  settings: TaskSettings,
  dir: string,
  isProject: (dir: string) => boolean,
): StatedSettings & Variables {
  const entries = (settings.projects ?? [])
    .map((entry) => ({ ...entry, dir: joinPath(entry.dir) }))
    .filter((entry) => entry.dir === dir || (isInside(dir, entry.dir) && !isProject(entry.dir)))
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

const isProjectIn = (workspace: CachedTree) => (dir: string) => workspace.has(joinPath(dir, PROJECT_FILE));

const fromSettings = (text: string): Settled => ({ text, origin: { kind: 'settings' }, isAssumed: false });
const byDefault = (part: TargetPart): Settled => ({
  text: DEFAULTS[part],
  origin: { kind: 'default' },
  isAssumed: true,
});

const isKnown = (adapter: string): boolean => DIALECT[dialectOfAdapter(adapter)].known;
const standsIn = (adapter: string): boolean => DIALECT[dialectOfAdapter(adapter)].adapter.profile.standsIn === true;

/** Where the SQL cannot tell, the first wins: a warehouse that we know, then any other, then a stand-in. */
function ranked(adapters: Iterable<string>): string[] {
  const rank = (adapter: string) =>
    DIALECTS.indexOf(dialectOfAdapter(adapter)) + (standsIn(adapter) ? DIALECTS.length : 0);
  return [...new Set(adapters)].sort((a, b) => rank(a) - rank(b) || (a < b ? -1 : 1));
}

async function settleAdapter(
  place: Surroundings,
  outputs: readonly Candidate[],
  stated?: DialectName,
): Promise<Settled> {
  const options = new Map<string, Settled>();
  const offer = (text: string, origin: Origin, isAssumed = false) =>
    options.set(text, options.get(text) ?? { text, origin, isAssumed });
  for (const { type, file } of outputs) if (type.text) offer(type.text, { kind: 'profile', file }, type.isGuess);
  const isProduction = outputs.some(({ use }) => use === 'production');
  const isGuess = [...options.values()].every(({ isAssumed }) => isAssumed);
  if (isGuess || (!isProduction && [...options.keys()].every(standsIn))) {
    const required = await requiredAdapters(place);
    // The requirements say more than a guess, unless they leave room for it.
    if (isGuess && required.size > 0) for (const type of options.keys()) if (!required.has(type)) options.delete(type);
    if (!isGuess || options.size === 0)
      for (const [type, file] of required) offer(type, { kind: 'requirements', file });
  }

  const adapters = ranked(options.keys());
  if (stated) {
    const isStated = (adapter: string) => dialectOfAdapter(adapter) === stated;
    // The settings may name the nearest dialect to an adapter that we do not know.
    const unknown = outputs[0]?.type.text;
    const real = unknown !== undefined && !isKnown(unknown) ? unknown : undefined;
    return fromSettings(adapters.find(isStated) ?? real ?? stated);
  }
  const [first = '', second] = adapters;
  const only = second === undefined ? options.get(first) : undefined;
  // DuckDB or Postgres that only CI or a linter uses says little of production.
  const isForChecks =
    outputs.length > 0
      ? outputs.every(({ use, name }) => use === 'development' && name !== 'dev')
      : isForDevelopment(place.pathTo(only?.origin.file ?? place.dir));
  if (only && !(standsIn(first) && isForChecks)) return only;
  const among = second === undefined ? [...adapters, ...ranked(KNOWN_DIALECTS)] : adapters;
  // We know no signs of an unknown adapter's SQL.
  const bySql = first && !isKnown(first) && !only ? undefined : await adapterBySql(place, among);
  if (bySql !== undefined && bySql !== only?.text) return { text: bySql, origin: { kind: 'sql' }, isAssumed: true };
  return { ...(options.get(first) ?? byDefault('dialect')), isAssumed: true };
}

function notesOn({ broken, lacking }: Outputs): string[] {
  return [
    ...broken.map(({ file, line, message }) => `\`${file}:${line}\` was not read. ${message}`),
    ...(lacking ? [`\`${lacking.file}\` has no profile \`${lacking.profile}\`.`] : []),
  ];
}

async function settle(place: Surroundings, found: Outputs, stated: StatedSettings): Promise<ProjectProfile> {
  const wanted = stated.target?.name;
  const adapter = await settleAdapter(
    place,
    likeliest(place, found.candidates, wanted, stated.dialect),
    stated.dialect,
  );
  const dialect = stated.dialect ?? dialectOfAdapter(adapter.text);
  const outputs = likeliest(place, found.candidates, wanted, dialect);
  const [output] = outputs;
  const isProduction = wanted === undefined ? output?.use !== 'development' : output?.name === wanted;
  const isSure = isProduction && !output?.isBorrowed && !(adapter.isAssumed && adapter.origin.kind === 'sql');
  const part = (key: 'name' | 'database' | 'schema', read: (output: Candidate) => Reading): Settled => {
    const given = stated.target?.[key];
    if (given !== undefined) return fromSettings(given);
    const { text, isGuess } = output ? read(output) : {};
    if (!output || text === undefined) return byDefault(key);
    const isAssumed = !isSure || isGuess === true || outputs.some((other) => read(other).text !== text);
    return { text, origin: { kind: 'profile', file: output.file }, isAssumed };
  };
  // Code that tests for `dev` is not what production runs.
  const name = part('name', (it) =>
    isProduction && (it.use === 'production' || !it.isBorrowed) ? { text: it.name } : {},
  );
  const [database, schema] = [part('database', (it) => it.database), part('schema', (it) => it.schema)];
  const parts = { dialect: adapter, name, database, schema };
  const notes = notesOn(found);
  return {
    dialect,
    target: { name: name.text, database: database.text, schema: schema.text },
    ...(output && { profile: { file: output.file, line: output.line } }),
    ...(!isKnown(adapter.text) && adapter.text !== dialect && { adapter: adapter.text }),
    assumed: TARGET_PARTS.filter((key) => parts[key].isAssumed),
    origins: { dialect: adapter.origin, name: name.origin, database: database.origin, schema: schema.origin },
    ...(notes.length > 0 && { notes }),
    fields: {
      type: adapter.text,
      ...(output && isSure && { ...output.fields, profile_name: output.profile }),
      ...stated.target,
    },
  };
}

type Profiles = Readonly<Record<string, ProjectProfile>>;

/** `settings.profiles`, and what `workspace` says of its other projects. `base` is asked first for their profiles. */
export async function readProfiles(
  workspace: CachedTree,
  settings: TaskSettings,
  base?: CachedTree,
): Promise<Profiles> {
  const profiles = new Map(Object.entries(settings.profiles ?? {}));
  for (const dir of findProjects(workspace.tree, settings.dirs).filter((it) => !profiles.has(it))) {
    const [place, stated] = [await Surroundings.of(workspace, dir), statedFor(settings, dir, isProjectIn(workspace))];
    const before = base && (await findOutputs(place, stated, base));
    const isThere = before?.candidates.some(({ isBorrowed }) => !isBorrowed);
    profiles.set(dir, await settle(place, before && isThere ? before : await findOutputs(place, stated), stated));
  }
  return Object.fromEntries(profiles);
}

/**
 * For a commit of the history. The tip's profiles serve, so that a renamed schema makes no model a new one. But SQL from
 * before a move to another warehouse can be read only in its own dialect.
 */
export async function pastProfiles(workspace: CachedTree, settings: TaskSettings): Promise<Profiles> {
  const profiles = new Map(Object.entries(await readProfiles(workspace, settings)));
  for (const [dir, { dialect }] of Object.entries(settings.profiles ?? {})) {
    const stated = statedFor(settings, dir, isProjectIn(workspace));
    if (stated.dialect || !isProjectIn(workspace)(dir)) continue;
    const place = await Surroundings.of(workspace, dir);
    const found = await findOutputs(place, stated);
    const outputs = likeliest(place, found.candidates, stated.target?.name);
    const isElsewhere = ({ use, isExample, type: { text, isGuess } }: Candidate) =>
      use === 'production' && !isExample && !isGuess && text !== undefined && dialectOfAdapter(text) !== dialect;
    if (outputs.length > 0 && outputs.every(isElsewhere)) profiles.set(dir, await settle(place, found, stated));
  }
  return Object.fromEntries(profiles);
}

/** The settings to compile with. The top-level dialect and target are the first project's. */
export function withProfiles(settings: TaskSettings, profiles: Profiles): CompileSettings {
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
  const { vars, env } = statedFor(settings, dir, (other) => Object.hasOwn(profiles, other));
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
