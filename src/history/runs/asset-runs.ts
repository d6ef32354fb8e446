import type { Asset } from '../../estate/index.js';
import { type AssetRun, relationDataset, type Run } from '../../runtime/index.js';
import type { DialectName } from '../../sql/index.js';
import { Datasets, findRuns, type RunSelector, type Store } from '../../store/index.js';

export type RunSubject = Pick<Asset, 'id' | 'name' | 'relation'> & {
  readonly dialect: DialectName;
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

/** The databases and schemas that dbt Cloud and the usual CI and personal targets build in. */
const TRIAL_PLACE = /(?:^|[:._])(?:ci|dev|development|pr_?\d+|sandbox|scratch|test|tmp|qa|uat)[._\d]|[:.]dbt_/;
const placeOf = (dataset: string): string => dataset.slice(0, dataset.lastIndexOf('.') + 1);
export const isTrialDataset = (dataset: string): boolean => TRIAL_PLACE.test(placeOf(dataset));

export const runId = ({ origin, externalId, dataset }: Run): string => JSON.stringify([origin, externalId, dataset]);

/** When the settings' target is not production's, the relation is unknown: take where the model is most often built. */
function usualDataset(runs: readonly Run[]): string[] {
  const counts = new Map<string, number>();
  for (const { dataset } of runs)
    if (dataset !== undefined && !isTrialDataset(dataset)) counts.set(dataset, (counts.get(dataset) ?? 0) + 1);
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

  const names = await new Datasets(store, Infinity).namesOf(
    asset.dataset ?? relationDataset(asset.dialect, asset.relation),
  );
  const atRelation = await atDatasets(names);
  const byNode = await find([{ node: asset.id }, { node: asset.name }]);
  const usual = atRelation.length > 0 ? [] : usualDataset(byNode);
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
