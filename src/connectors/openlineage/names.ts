import { type Dataset, datasetOf } from '../../runtime/index.js';

/** `jane@example.com` becomes `jane`, in an owner or in a notebook's path. */
export const withoutAddress = (text: string): string => text.replace(/(?<=[\w+-])(@|%40)[\w-]+(\.[\w-]+)+/g, '');

/** A namespace copied from a connection string may hold a password. */
export const datasetNamed = ({ namespace, name }: { readonly namespace: string; readonly name: string }): Dataset =>
  datasetOf(namespace.replace(/(?<=\/\/)[^/@:]*:[^/]*@/, ''), withoutAddress(name));

/** Airflow's default owner, and that owner as its log masking leaves it. */
const NOBODY = new Set(['', 'airflow', '***']);

export function ownerNames(owners: readonly { readonly name: string }[]): string[] {
  const names = owners.map(({ name }) => withoutAddress(name.replace(/^(user|team|group):/i, '')).trim());
  return [...new Set(names)].filter((name) => !NOBODY.has(name)).sort();
}

/** dbt's structured logs make each statement of a node a child job. */
export const isDbtStatement = (job: string): boolean => /^(model|snapshot|seed|test)\..+\.sql\.\d+$/.test(job);

/** The `unique_id` in a job name of either of dbt's integrations. A test builds nothing, so it has none. */
export function dbtNode(job: string, jobType = ''): string | undefined {
  if (/^(model|snapshot|seed)\.[^.]+\.[^.]+(\.v[^.]+)?$/.test(job)) return job;
  const [, id, step = jobType.toLowerCase()] =
    /^[^.]+\.[^.]+\.([^.]+\.[^.]+(?:\.v[^.]+)?)(?:\.build)?(?:\.(run|snapshot|seed|test))?$/.exec(job) ?? [];
  if (id === undefined || step === 'test' || isDbtStatement(job) || job.startsWith('test.')) return undefined;
  return `${step === 'snapshot' || step === 'seed' ? step : 'model'}.${id}`;
}
