import { type Asset, uniqueIdOf } from '../../estate/index.js';
import { type AssetRun, isTrialDataset, type Locatable, relationInKey, type Run } from '../../runtime/index.js';
import { Datasets, findRuns, type RunSelector, type Store } from '../../store/index.js';

export type RunSubject = Locatable &
  Pick<Asset, 'name'> & {
    /** The key of a dataset that is no relation, such as a file. */
    readonly dataset?: string;
  };

export interface AssetRunWindow {
  /** By start time: from `since`, and before `until`. */
  readonly since?: number;
  readonly until?: number;
  /** Of the newest runs, for each way of finding them. */
  readonly limit?: number;
}

const DEFAULT_LIMIT = 1000;
/** Some producers give each run a job name of its own. */
const JOBS_FOLLOWED = 8;

export const runId = ({ origin, externalId, dataset }: Run): string => JSON.stringify([origin, externalId, dataset]);

/** When the settings' target is not production's, the relation is unknown: take where the model is most often built. */
function usualDataset(runs: readonly Run[], relation: string): string[] {
  const counts = new Map<string, number>();
  for (const { dataset } of runs)
    if (dataset !== undefined && !isTrialDataset(dataset, relation))
      counts.set(dataset, (counts.get(dataset) ?? 0) + 1);
  return [...counts]
    .sort(([, a], [, b]) => b - a)
    .slice(0, 1)
    .map(([dataset]) => dataset);
}

/** An asset's runs from every origin, newest first. One execution appears once for each origin that saw it. */
export async function assetRuns(store: Store, asset: RunSubject, window: AssetRunWindow = {}): Promise<AssetRun[]> {
  const find = async (selectors: readonly RunSelector[]): Promise<Run[]> => {
    const bounds = { ...window, limit: window.limit ?? DEFAULT_LIMIT };
    return (await Promise.all(selectors.map((selector) => findRuns(store, selector, bounds)))).flat();
  };
  const atDatasets = (keys: readonly string[]) => find(keys.map((dataset) => ({ dataset })));

  const datasets = new Datasets(store, Infinity);
  const located = asset.dataset === undefined ? await datasets.locate(asset) : { key: asset.dataset };
  const { key } = located;
  const isOurs = located.namesakes?.includes(key) ?? true;
  const names = isOurs ? await datasets.namesOf(key) : [];
  const atRelation = (await atDatasets(names)).map((run): Run =>
    located.namesakes ? { ...run, evidence: 'inferred' } : run,
  );
  // dbt gives every project's copy of a package's node one id, so only the table tells their runs apart.
  const isOfCopy = ({ dataset }: Run) => dataset !== undefined && relationInKey(dataset) === relationInKey(key);
  const named = await find([{ node: uniqueIdOf(asset.id) }, { node: asset.name }]);
  const byNode = asset.copied ? named.filter(isOfCopy) : named;
  const usual = atRelation.length > 0 ? [] : usualDataset(byNode, asset.relation);
  const written = [...atRelation, ...(await atDatasets(usual))];

  // A run that fails often names no output, and Airflow's own record of a task never does.
  const jobs = new Map(written.map(({ job }) => [JSON.stringify(job), { job }]));
  const byJob = (await find([...jobs.values()].slice(0, JOBS_FOLLOWED))).filter(
    ({ dataset, node, state, origin }) =>
      dataset === undefined && node === undefined && (state !== 'success' || origin === 'airflow'),
  );

  const production = new Set([...names, ...usual]);
  const runs = new Map([...written, ...byNode, ...byJob].map((run) => [runId(run), run]));
  return [...runs.values()]
    .map((run) => ({ ...run, production: run.dataset === undefined || production.has(run.dataset) }))
    .sort((a, b) => b.startedAt - a.startedAt);
}
