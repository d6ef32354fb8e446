import type { Metric } from '../impact/index.js';
import { countsReads, figureOf, type MatchedRun, METRICS, ORIGINS, readOf, shortName } from '../runtime/index.js';
import type { JobHistory, Series } from './shapes.js';

/**
 * Systems measure differently, so a line takes one's figures: those of the one nearest the warehouse, unless it has
 * seen under half the runs that another has.
 */
function seriesOf(runs: readonly MatchedRun[], figure: (run: MatchedRun) => number | undefined): Series | undefined {
  const all = ORIGINS.map((origin) => ({
    origin,
    points: runs.flatMap((run) => {
      const value = run.origin === origin ? figure(run) : undefined;
      return value === undefined ? [] : [{ startedAt: run.startedAt, value, version: run.version, mode: run.mode }];
    }),
  }));
  const most = Math.max(...all.map(({ points }) => points.length));
  return all.find(({ points }) => points.length > 0 && points.length * 2 >= most);
}

export function metricSeries(runs: readonly MatchedRun[]): JobHistory['series'] {
  const series: Partial<Record<Metric, Series>> = {};
  for (const metric of METRICS) series[metric] = seriesOf(runs, (run) => figureOf(run, metric));
  return series;
}

const total = ({ points }: Series): number => points.reduce((sum, { value }) => sum + value, 0);

/** A run that counts its reads and does not list a source read none of it. */
export function sourceSeries(runs: readonly MatchedRun[]): JobHistory['sources'] {
  const counting = runs.filter(countsReads);
  const datasets = new Set(counting.flatMap(({ inputs }) => inputs.map(({ dataset }) => dataset)));
  return [...datasets]
    .flatMap((dataset) => {
      const series = seriesOf(counting, (run) => readOf(run, dataset, 'rows'));
      return series ? [{ ...series, dataset, name: shortName(dataset) }] : [];
    })
    .sort((a, b) => total(b) - total(a));
}
