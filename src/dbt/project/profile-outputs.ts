/** Finds the outputs, among a repository's profiles, that may be a project's production. docs/dbt.md has the rule. */
import { posix } from 'node:path';
import { type DialectName, dialectOfAdapter } from '../../sql/dialects/index.js';
import type { CachedTree } from '../cache/workspace.js';
import { isInside, isInstalled, isProjectFile, joinPath, PROJECT_FILE } from './find.js';
import { type Output, type Profile, readProfileFiles, renderValue, type Variables } from './profile-file.js';
import { readYamlFile, readYamlFiles } from './yaml.js';

export interface Candidate extends Output {
  readonly file: string;
  readonly profile: string;
  readonly isDefault: boolean;
  /** What its name, or its file's, says that it is for. */
  readonly use: 'production' | 'unstated' | 'development';
  /** An example, or a profile that may be another project's. Its names are no more than a guess. */
  readonly isBorrowed: boolean;
}

export interface Outputs {
  /** The project's `profile:`. */
  readonly profile?: string;
  /** Nearest first. */
  readonly candidates: readonly Candidate[];
  /** Why a file near the project gave nothing. */
  readonly notes: readonly string[];
}

const PRODUCTION = /^(prod|production|prd|live)$/;
const DEVELOPMENT =
  /^(dev\w*|ci|cicd|pr|test\w*|qa|uat|stag(e|ing)|stg|local\w*|sandbox|(pre|non)(prod\w*)?|defer|lint\w*|sqlfluff|docs|dummy|demo|integration)$/;
const EXAMPLE = /^(examples?|samples?|templates?|tmpl|tpl|dist|j2|jinja2?)$/;

const wordsIn = (text: string): string[] =>
  text
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);
const says = (text: string, kind: RegExp): boolean => wordsIn(text).some((word) => kind.test(word));

/** How far `file` lies from the project in `dir`: folders up, then down. */
export function distance(dir: string, file: string): number {
  const steps = posix.relative(`/${dir}`, `/${file}`).split('/');
  const up = steps.filter((step) => step === '..').length;
  return up * 100 + steps.length - up - 1;
}

const mayBeProfile = (file: string): boolean =>
  /(^|\/)(([\w.-]*[._-])?profiles([._-][\w.-]*)?\.ya?ml(\.\w+)?|profile_template\.ya?ml)$/i.test(file);

const listings = new WeakMap<CachedTree, { profiles: string[]; projects: string[] }>();

function listingOf(workspace: CachedTree) {
  let listing = listings.get(workspace);
  if (!listing) {
    const files = workspace.under('.').filter((file) => /profile|dbt_project/i.test(file) && !isInstalled(file));
    listing = { profiles: files.filter(mayBeProfile), projects: files.filter(isProjectFile) };
    listings.set(workspace, listing);
  }
  return listing;
}

function useOf(output: string, path: string): Candidate['use'] {
  if (says(output, DEVELOPMENT)) return 'development';
  if (says(output, PRODUCTION)) return 'production';
  if (says(path, DEVELOPMENT)) return 'development';
  return says(path, PRODUCTION) ? 'production' : 'unstated';
}

export async function findOutputs(workspace: CachedTree, dir: string, variables: Variables): Promise<Outputs> {
  const own = await readYamlFile(workspace, joinPath(dir, PROJECT_FILE));
  const settings = 'value' in own ? own.value : {};
  const name = renderValue(settings.profile, variables).text;
  const { profiles, projects } = listingOf(workspace);
  const installed = [settings['packages-install-path']].flatMap((path) =>
    typeof path === 'string' && joinPath(path) !== '.' ? [joinPath(dir, path)] : [],
  );
  const pathOf = (file: string) => posix.relative(`/${dir}`, `/${file}`);
  const rank = (file: string) => distance(dir, file) + (says(pathOf(file), DEVELOPMENT) ? 50 : 0);
  const files = profiles
    .filter((file) => !installed.some((it) => isInside(file, it)))
    .sort((a, b) => rank(a) - rank(b));
  const otherProjects = projects.filter((file) => file !== joinPath(dir, PROJECT_FILE));
  const isAnothers = (file: string) =>
    otherProjects.map(posix.dirname).some((other) => isInside(file, other) && !isInside(dir, other));
  const isExample = (file: string) => says(pathOf(file), EXAMPLE);
  // Models are called `profiles` too, and so are their property files.
  const isPlain = (file: string) => /(^|\/)profiles\.ya?ml$/.test(file) && !/(^|\/)(models|seeds)\//.test(file);

  const notes: string[] = [];
  const found: { file: string; profile: Profile }[] = [];
  for (const [file, outcome] of await readProfileFiles(workspace, files, variables)) {
    if ('value' in outcome) found.push(...outcome.value.map((profile) => ({ file, profile })));
    else if (isPlain(file) && !isAnothers(file)) notes.push(`${file}:${outcome.issue.line}: ${outcome.issue.message}`);
  }
  const outputsOf = (among: typeof found, isBorrowed: boolean): Candidate[] =>
    among.flatMap(({ file, profile }) =>
      profile.outputs.map((output) => ({
        ...output,
        file,
        profile: profile.name,
        isDefault: output.name === profile.defaultTarget,
        use: useOf(output.name, pathOf(file)),
        isBorrowed,
      })),
    );

  const named = found.filter(({ profile }) => profile.name === name);
  const real = named.filter(({ file }) => !isExample(file) && !isAnothers(file));
  const candidates = outputsOf(real, false);
  if (real.length > 0 && !candidates.some(({ use }) => use === 'production')) {
    // Production may run with `--profile`, and so use one that no project names.
    const taken = [...(await readYamlFiles(workspace, otherProjects)).values()].map((other) =>
      'value' in other ? other.value.profile : undefined,
    );
    const spare = found.filter(
      ({ file, profile }) => real.some((it) => it.file === file) && ![name, ...taken].includes(profile.name),
    );
    const isProduction = ({ use, profile }: Candidate) =>
      use === 'production' || (use === 'unstated' && useOf(profile, '') === 'production');
    const outputs = outputsOf(spare, true).filter(isProduction);
    candidates.push(...outputs.map((output) => ({ ...output, use: 'production' as const })));
  }
  if (real.length > 0) return { profile: name, candidates, notes };

  const near = found.filter(({ file }) => !isAnothers(file) && distance(dir, file) % 100 <= 1);
  const unmatched = near.find(({ file }) => isPlain(file) && !isExample(file));
  if (unmatched && named.length === 0 && name !== undefined) notes.push(`${unmatched.file} has no profile "${name}".`);
  const examples = named.filter(({ file }) => !isAnothers(file));
  if (named.length > 0)
    return { profile: name, candidates: outputsOf(examples.length > 0 ? examples : named, true), notes };
  // The names in a profile of another name are another project's, but the adapter is likely the same.
  const adapters = outputsOf(near, true).map((output) => ({ ...output, database: {}, schema: {}, fields: {} }));
  return { profile: name, candidates: adapters, notes };
}

export const dialectOfOutput = ({ type }: Output): DialectName | undefined =>
  type.text === undefined ? undefined : dialectOfAdapter(type.text);

const narrowed = <T>(items: readonly T[], test: (item: T) => boolean): readonly T[] =>
  items.some(test) ? items.filter(test) : items;

/** The outputs with the best claim to be production, the likeliest first. */
export function likeliest(dir: string, candidates: readonly Candidate[], name: string | undefined): Candidate[] {
  let best = narrowed(candidates, (output) => output.name === name);
  best = narrowed(best, ({ use }) => use === 'production');
  best = narrowed(best, ({ use }) => use !== 'development');
  best = narrowed(best, (output) => PRODUCTION.test(output.name.toLowerCase()));
  const [nearest] = best;
  // Without a production output, a nearer file is no likelier to tell of production.
  if (nearest && (nearest.use === 'production' || nearest.name === name))
    best = best.filter(({ file }) => distance(dir, file) === distance(dir, nearest.file));
  return [...best].sort((a, b) => Number(b.isDefault) - Number(a.isDefault));
}
