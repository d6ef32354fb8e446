/** Finds the outputs, among a repository's profiles, that may be a project's production. docs/dbt.md has the rule. */
import { posix } from 'node:path';
import { type DialectName, dialectOfAdapter } from '../../sql/dialects/index.js';
import type { CachedTree, Issue } from '../cache/workspace.js';
import { textOf, type Data } from './data.js';
import { isInside, isInstalled, isProfileFile, isProjectFile, joinPath, PROJECT_FILE } from './find.js';
import { type Output, type Profile, readProfileFiles, renderValue, type Variables } from './profile-file.js';
import { readYamlFile, readYamlFiles } from './yaml.js';

export interface Candidate extends Output {
  readonly file: string;
  readonly profile: string;
  readonly isDefault: boolean;
  /** What its name, or its file's, says that it is for. */
  readonly use: 'production' | 'unstated' | 'development';
  readonly isExample: boolean;
  /** It is in an example, or may be another project's, so its names are no more than a guess. */
  readonly isBorrowed: boolean;
}

export interface Outputs {
  /** Nearest first. */
  readonly candidates: readonly Candidate[];
  readonly broken: readonly (Issue & { readonly file: string })[];
  /** A file near the project, when no file has the project's `profile:`. */
  readonly lacking?: { readonly file: string; readonly profile: string };
}

const PRODUCTION = /^(prod|production|prd|live)$/;
const DEVELOPMENT =
  /^(dev|devel|develop(ment|er)?|ci|cicd|pr|test(s|ing)?|tst|qa|uat|stag(e|ing)|stg|local(host)?|sandbox|(pre|non)(prod\w*|prd)?|defer|lint\w*|sqlfluff|docs|dummy|demo|integration)$/;
const EXAMPLE = /^(examples?|samples?|templates?|tmpl|tpl|dist)$/;

const wordsIn = (text: string): string[] =>
  text
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);
const says = (text: string, kind: RegExp): boolean => wordsIn(text).some((word) => kind.test(word));

export const isForDevelopment = (path: string): boolean => says(path, DEVELOPMENT);

function useOf(...names: readonly string[]): Candidate['use'] {
  for (const name of names) {
    if (says(name, DEVELOPMENT)) return 'development';
    if (says(name, PRODUCTION)) return 'production';
  }
  return 'unstated';
}

const listings = new WeakMap<CachedTree, { profiles: string[]; projects: string[] }>();

function listingOf(workspace: CachedTree) {
  let listing = listings.get(workspace);
  if (!listing) {
    const files = workspace.under('.').filter((file) => /profile|dbt_project/i.test(file) && !isInstalled(file));
    listing = { profiles: files.filter(isProfileFile), projects: files.filter(isProjectFile) };
    listings.set(workspace, listing);
  }
  return listing;
}

/** The rest of the repository, as one project sees it. */
export class Surroundings {
  readonly otherProjects: readonly string[];
  private readonly installPath?: string;

  private constructor(
    readonly workspace: CachedTree,
    readonly dir: string,
    /** Its dbt_project.yml. */
    readonly settings: Data,
  ) {
    const path = joinPath(textOf(settings['packages-install-path']) ?? '.');
    this.installPath = path === '.' ? undefined : joinPath(dir, path);
    this.otherProjects = listingOf(workspace).projects.filter(
      (file) => file !== joinPath(dir, PROJECT_FILE) && !this.isInstalled(file),
    );
  }

  static async of(workspace: CachedTree, dir: string): Promise<Surroundings> {
    const own = await readYamlFile(workspace, joinPath(dir, PROJECT_FILE));
    return new Surroundings(workspace, dir, 'value' in own ? own.value : {});
  }

  pathTo(file: string): string {
    return posix.relative(`/${this.dir}`, `/${file}`);
  }

  /** Folders up count for more than any number down. */
  distanceTo(file: string): number {
    const steps = this.pathTo(file).split('/');
    const up = steps.filter((step) => step === '..').length;
    return up * 100 + steps.length - up - 1;
  }

  isInstalled(file: string): boolean {
    return isInstalled(file) || (this.installPath !== undefined && isInside(file, this.installPath));
  }

  isAnothers(file: string): boolean {
    return this.otherProjects
      .map((other) => posix.dirname(other))
      .some((other) => isInside(file, other) && !isInside(this.dir, other));
  }
}

type Found = { readonly file: string; readonly profile: Profile };

/** The profiles that no project names. Production may run with `--profile`, and so use one. */
async function spareProfiles(place: Surroundings, found: readonly Found[], own: readonly Found[]): Promise<Found[]> {
  const { workspace, otherProjects, dir } = place;
  const files = own.map(({ file }) => file).filter((file) => otherProjects.length === 0 || isInside(file, dir));
  const spare = found.filter((each) => files.includes(each.file) && !own.includes(each));
  if (spare.length === 0) return [];
  const others = [...(await readYamlFiles(workspace, otherProjects)).values()];
  return spare.filter(({ profile }) => !others.some((it) => 'value' in it && it.value.profile === profile.name));
}

/** `source` is the revision whose profiles are read, where that is not the project's own. */
export async function findOutputs(
  place: Surroundings,
  variables: Variables,
  source = place.workspace,
): Promise<Outputs> {
  const isExample = (file: string) => says(place.pathTo(file), EXAMPLE);
  // Models are called `profiles` too, and so are their property files.
  const isPlain = (file: string) => /(^|\/)profiles\.ya?ml$/.test(file) && !/(^|\/)(models|seeds)\//.test(file);
  const files = listingOf(source)
    .profiles.filter((file) => !place.isInstalled(file))
    .sort((a, b) => rank(place, a) - rank(place, b));
  const outcomes = [...(await readProfileFiles(source, files, variables))];
  const found = outcomes.flatMap(([file, it]) => ('value' in it ? it.value.map((profile) => ({ file, profile })) : []));
  const broken = outcomes.flatMap(([file, it]) =>
    'issue' in it && isPlain(file) && !isExample(file) && !place.isAnothers(file) ? [{ ...it.issue, file }] : [],
  );
  const outputsOf = (among: readonly Found[], isBorrowed: boolean): Candidate[] =>
    among.flatMap(({ file, profile }) =>
      profile.outputs.map((output) => ({
        ...output,
        file,
        profile: profile.name,
        isDefault: output.name === profile.defaultTarget,
        use: useOf(output.name, place.pathTo(file)),
        isExample: isExample(file),
        isBorrowed,
      })),
    );

  const name = renderValue(place.settings.profile ?? place.settings.name, variables).text;
  const named = found.filter(({ profile }) => profile.name === name);
  const ours = named.filter(({ file }) => !place.isAnothers(file));
  const real = ours.filter(({ file }) => !isExample(file));
  if (real.length > 0) {
    const candidates = outputsOf(real, false);
    if (candidates.some(({ use }) => use === 'production')) return { candidates, broken };
    const spare = outputsOf(await spareProfiles(place, found, real), true)
      .map((output) => ({ ...output, use: useOf(output.name, output.profile) }))
      .filter(({ use }) => use === 'production');
    return { candidates: [...candidates, ...spare], broken };
  }
  if (named.length > 0) return { candidates: outputsOf(ours.length > 0 ? ours : named, true), broken };

  // The names in a profile of another name may be another project's, but the adapter is likely the same.
  const near = found.filter(({ file }) => !place.isAnothers(file) && place.distanceTo(file) % 100 <= 1);
  const candidates = outputsOf(near, true).map((output) => ({
    ...output,
    type: { ...output.type, isGuess: output.type.isGuess ?? !output.isExample },
    database: {},
    schema: {},
    fields: {},
  }));
  const file = candidates.find((output) => !output.isExample)?.file;
  const isLacking = file !== undefined && name !== undefined && place.settings.profile !== undefined;
  return { candidates, broken, ...(isLacking && { lacking: { file, profile: name } }) };
}

/** A file under `ci/` comes after the others that are as near. */
const rank = (place: Surroundings, file: string): number =>
  place.distanceTo(file) + (isForDevelopment(place.pathTo(file)) ? 50 : 0);

const narrowed = <T>(items: readonly T[], test: (item: T) => boolean): readonly T[] =>
  items.some(test) ? items.filter(test) : items;

/** The outputs with the best claim to be production, the likeliest first. `name` and `dialect` are known already. */
export function likeliest(
  place: Surroundings,
  candidates: readonly Candidate[],
  name: string | undefined,
  dialect?: DialectName,
): Candidate[] {
  const fits = ({ type }: Candidate) => !dialect || type.text === undefined || dialectOfAdapter(type.text) === dialect;
  // An engine that stands in for the warehouse says nothing of production's names.
  let best: readonly Candidate[] = candidates.filter((it) => fits(it) || it.use === 'production' || it.name === name);
  best = narrowed(best, (output) => output.name === name);
  best = narrowed(best, ({ use }) => use === 'production');
  best = narrowed(best, fits);
  best = narrowed(best, ({ use }) => use !== 'development');
  best = narrowed(best, (output) => PRODUCTION.test(output.name.toLowerCase()));
  const [nearest] = best;
  // Without a production output, a nearer file is no likelier to tell of production.
  if (nearest && (nearest.use === 'production' || nearest.name === name))
    best = best.filter(({ file }) => rank(place, file) === rank(place, nearest.file));
  return [...best].sort((a, b) => Number(b.isDefault) - Number(a.isDefault));
}
