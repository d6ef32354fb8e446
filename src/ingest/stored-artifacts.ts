/** The catalog and manifest that were last ingested, as an aid to reviews. They may be out of date. */
import type { Impact } from '../impact/index.js';
import type { Artifacts } from '../project/artifacts.js';
import { DAY } from '../runtime/durations.js';
import { DbtArtifacts, type Store } from '../store/index.js';
import { packageOf, UNNAMED } from './prepare-artifact.js';

type Catalog = NonNullable<Artifacts['catalog']>;
type Manifest = NonNullable<Artifacts['manifest']>;

/** Long enough for a nightly job that rests at weekends. */
const MAX_AGE = 4 * DAY;

const joined = <T>(records: readonly Readonly<Record<string, T>>[]): Record<string, T> =>
  Object.fromEntries(records.flatMap((record) => Object.entries(record)));

/** A manifest holds SQL, which is for its own repository's reviews. Before dbt 1.6 only its nodes name the project. */
async function manifestsOf(stored: DbtArtifacts, since: number, projects: readonly string[]): Promise<Manifest[][]> {
  const unnamed = await stored.kept<Manifest>('manifest', since, [UNNAMED]);
  const isOwn = ({ nodes }: Manifest) => Object.keys(nodes).some((id) => projects.includes(packageOf(id)));
  const names = projects.filter((name) => name !== UNNAMED);
  return [...unnamed.filter((parts) => parts.some(isOwn)), ...(await stored.kept<Manifest>('manifest', since, names))];
}

/**
 * The recent catalog, of sources only, and the recent manifest: that of `projects`, or by default of all. Analyse with
 * them through `withStoredArtifacts`.
 */
export async function storedArtifacts(
  store: Store,
  now = Date.now(),
  projects?: readonly string[],
): Promise<Artifacts> {
  const stored = new DbtArtifacts(store);
  const since = now - MAX_AGE;
  const catalogs = (await stored.kept<Catalog>('catalog', since)).flat();
  const manifests = (
    await (projects ? manifestsOf(stored, since, projects) : stored.kept<Manifest>('manifest', since))
  ).flat();
  const manifest = {
    nodes: joined(manifests.map(({ nodes }) => nodes)),
    macros: joined(manifests.map(({ macros }) => macros)),
  };
  return { ...(catalogs.length > 0 && { catalog: joined(catalogs) }), ...(manifests.length > 0 && { manifest }) };
}

const unknownIn = ({ models }: Impact): string[] => models.filter(({ unknown }) => unknown).map(({ id }) => id);

/** What breaks, in a form that can be compared. */
function breakage({ verdict, models, consumers, problems }: Impact): string {
  const broken = [...models.filter(({ fails }) => fails), ...consumers.filter(({ effect }) => effect === 'breaks')];
  const faults = problems.filter(({ severity }) => severity === 'fault');
  return JSON.stringify([verdict === 'breaking', broken.map(({ id }) => id).sort(), faults.length]);
}

/**
 * Analyses from git alone, and again with the stored artifacts if something is unknown. A column that they lack may
 * have been added since, so the second answer counts only if the same things break in it, and nothing more is unknown.
 */
export async function withStoredArtifacts(
  store: Store,
  analyse: (artifacts: Artifacts) => Promise<Impact>,
  ownProjects?: () => Promise<readonly string[]>,
): Promise<Impact> {
  const fromGit = await analyse({});
  const doubted = new Set(unknownIn(fromGit));
  if (doubted.size === 0) return fromGit;
  const projects = await ownProjects?.();
  // They are only an aid: a store that cannot be read leaves those models unknown, and blocks no report.
  const artifacts = await storedArtifacts(store, Date.now(), projects).catch((): Artifacts => ({}));
  if (!artifacts.catalog && !artifacts.manifest) return fromGit;
  const aided = await analyse(artifacts);
  const isNoWorse = breakage(aided) === breakage(fromGit) && unknownIn(aided).every((id) => doubted.has(id));
  return isNoWorse ? aided : fromGit;
}
