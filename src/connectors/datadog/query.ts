/** Which logs belong to a run. */
import { z } from 'zod';
import type { Run } from '../../runtime/index.js';

/** No free text: a scheduler's line that only mentions the job would make a run with no logs look clean. */
const DEFAULT_QUERY = 'service:{job} OR @job:{job} OR (dag_id:{dag} task_id:{task}) OR (@dag_id:{dag} @task_id:{task})';

const InstanceId = z.tuple([z.string(), z.string(), z.string()], z.unknown());

/** Airflow's connector identifies a run by its DAG, DAG run and task, whose names may hold dots. */
function airflowInstance({ origin, externalId }: Run) {
  const id = origin === 'airflow' ? InstanceId.safeParse(JSON.parse(externalId)).data : undefined;
  return id && { dag: id[0], dagRun: id[1], task: id[2] };
}

const PLACEHOLDERS = new Map<string, (run: Run) => string>([
  ['job', (run) => run.job.name],
  ['namespace', (run) => run.job.namespace],
  ['dag', (run) => airflowInstance(run)?.dag ?? run.job.name.replace(/\..*/s, '')],
  ['task', (run) => airflowInstance(run)?.task ?? run.job.name.replace(/^.*?\./s, '')],
  ['model', (run) => (run.node ?? run.job.name).replace(/^.*\./s, '')],
  ['run', (run) => airflowInstance(run)?.dagRun ?? run.externalId],
]);

const PLACEHOLDER = /\{(\w+)\}/g;
const PHRASE_OR_PLACEHOLDER = /\\.|("(?:\\.|[^"\\])*")|\{(\w+)\}/gs;

const insidePhrase = (value: string): string => value.replace(/["\\]/g, '\\$&');

const asTerm = (value: string): string =>
  /^(AND|OR|NOT|TO|)$/.test(value) ? `"${value}"` : value.replace(/[^\p{L}\p{N}_./]/gu, '\\$&');

/** With no placeholder, any job's logs would vouch for every run. */
function namesRun(template: string): boolean {
  const names = [...template.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
  return names.length > 0 && names.every((name) => PLACEHOLDERS.has(name));
}

const KNOWN = [...PLACEHOLDERS.keys()].map((name) => `{${name}}`).join(', ');

export const QUERY_TEMPLATE = z
  .string()
  .refine(namesRun, `must name the run with one or more of ${KNOWN}, and no others.`)
  .default(DEFAULT_QUERY);

/** Job names come from outside, so each value is escaped for where it stands: bare, or within quotes. */
export function queryFor(template: string, run: Run): string {
  const valueOf = (name: string) => (PLACEHOLDERS.get(name)?.(run) ?? '').replace(/\p{Cc}/gu, ' ');
  return template.replace(PHRASE_OR_PLACEHOLDER, (escape, phrase?: string, name?: string) => {
    if (phrase) return phrase.replace(PLACEHOLDER, (_, inner: string) => insidePhrase(valueOf(inner)));
    return name ? asTerm(valueOf(name)) : escape;
  });
}
