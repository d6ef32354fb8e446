import type { Metric, Shift, Summary } from '../impact/index.js';
import type { Origin, Run } from './observation.js';

export const METRICS: readonly Metric[] = ['bytesScanned', 'duration', 'rows', 'resultBytes', 'credits'];

/** Nearest the warehouse first: an orchestrator's duration includes its own start-up. */
export const ORIGINS: readonly Origin[] = ['snowflake', 'openlineage', 'dbt', 'airflow'];

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export function figureOf(run: Run, metric: Metric): number | undefined {
  if (metric !== 'bytesScanned' || run.bytesScanned !== undefined) return run[metric];
  const sizes = run.inputs.flatMap(({ bytes }) => bytes ?? []);
  return sizes.length > 0 && sizes.length === run.inputs.length ? sum(sizes) : undefined;
}

export function summarise(values: readonly number[]): Summary | undefined {
  if (values.length === 0) return undefined;
  const sorted = values.toSorted((a, b) => a - b);
  const quantile = (share: number): number => {
    const at = (sorted.length - 1) * share;
    const [below = 0, above = below] = sorted.slice(Math.floor(at));
    return below + (above - below) * (at % 1);
  };
  return { median: quantile(0.5), low: quantile(0.25), high: quantile(0.75), runs: values.length };
}

/** A few runs can agree by chance, so a move this small is noise whatever their spread. */
const LEAST_NOISE = { duration: 0.1, credits: 0.1, bytesScanned: 0.05, resultBytes: 0.05, rows: 0.02 };
const LEAST_DURATION_NOISE_MS = 1000;
const SPREADS = 1.5;

export function shiftOf(before: Summary, after: Summary, metric: Metric): Shift {
  const noise = Math.max(
    LEAST_NOISE[metric] * before.median,
    metric === 'duration' ? LEAST_DURATION_NOISE_MS : 0,
    SPREADS * (before.high - before.low),
  );
  const moved = after.median - before.median;
  const overlaps = after.low <= before.median && before.median <= after.high;
  return {
    before,
    after,
    ratio: moved === 0 ? 1 : before.median === 0 ? undefined : after.median / before.median,
    change: overlaps || Math.abs(moved) <= noise ? 'unchanged' : moved > 0 ? 'up' : 'down',
  };
}

/** The items grouped by `keyOf`, the largest group first. */
export function largestGroups<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[][] {
  const groups = new Map<unknown, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length);
}

export const succeeded = ({ state }: Run): boolean => state === 'success';

/** Production's successful runs, oldest first. */
export const productionRuns = <Each extends Run & { readonly production: boolean }>(runs: readonly Each[]): Each[] =>
  runs.filter((run) => run.production && succeeded(run)).sort((a, b) => a.startedAt - b.startedAt);

/** Runs that can share a median: of one origin, one mode and one warehouse size. The best origin comes first. */
export function samplesOf(runs: readonly Run[]): Run[][] {
  return ORIGINS.flatMap((origin) =>
    largestGroups(
      runs.filter((run) => run.origin === origin && succeeded(run)),
      ({ mode, warehouseSize }) => `${mode} ${warehouseSize}`,
    ),
  );
}

/** By the best origin that tells of modes. OpenLineage marks only full refreshes, so its usual mode may be unknown. */
export function usualMode(runs: readonly Run[]): Run['mode'] {
  const telling = ORIGINS.find((origin) => runs.some((run) => run.origin === origin && run.mode !== undefined));
  const told = runs.filter((run) => run.origin === telling && succeeded(run));
  return largestGroups(told, ({ mode }) => mode)[0]?.[0]?.mode;
}

/** Without the runs known to be of another mode than most. */
export function inUsualMode(runs: readonly Run[]): Run[] {
  const usual = usualMode(runs);
  return runs.filter(({ mode }) => mode === undefined || mode === usual);
}

export const summaryOf = (runs: readonly Run[], metric: Metric): Summary | undefined =>
  summarise(runs.flatMap((run) => figureOf(run, metric) ?? []));

/** What an ordinary run measures. */
export function typical(runs: readonly Run[], metric: Metric): Summary | undefined {
  const measured = inUsualMode(runs).filter((run) => figureOf(run, metric) !== undefined);
  return summaryOf(samplesOf(measured)[0] ?? [], metric);
}

export const countsReads = ({ inputs }: Run): boolean => inputs.some(({ rows }) => rows !== undefined);

/** What a run read of one dataset. One that does not list it read none of it. */
export function readOf({ inputs }: Run, dataset: string, unit: 'rows' | 'bytes'): number | undefined {
  const figures = inputs.filter((input) => input.dataset === dataset).map((input) => input[unit]);
  return figures.every((figure) => figure !== undefined) ? sum(figures) : undefined;
}

export const readsOf = (runs: readonly Run[], dataset: string, unit: 'rows' | 'bytes'): Summary | undefined =>
  summarise(runs.flatMap((run) => readOf(run, dataset, unit) ?? []));
