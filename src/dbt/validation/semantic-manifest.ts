/** What dbt demands of the semantic layer as a whole, once a project has both semantic models and metrics. */
import type { Problem } from '../../estate/index.js';
import { words } from '../../sql/index.js';
import { dataOf, recordsOf, textOf, textsOf, type Data } from '../project/data.js';
import type { Node } from '../project/node.js';
import type { PropertyEntry } from '../project/properties.js';
import { firstRepeated, isTemplate } from './schema.js';
import { GRAINS, isOfOtherSpec, kindOf } from './semantic-properties.js';

type Refusal = readonly [message: string, fix: string];

const NAME = /^(?!.*__)[a-z][a-z\d_]*[a-z\d]$/;
const RESERVED = words(`${GRAINS} metric_time`);
const KEYWORDS = words(`and as create distinct for from full having in inner into is join left like natural not null on
  or right select union using where with`);
const DAY_OR_FINER = words(GRAINS).slice(0, words(GRAINS).indexOf('day') + 1);
const RENAME = 'Rename one of them.';

const namesOf = (items: readonly Data[]) => textsOf(items.map(({ name }) => name));

function* nameRefusals(names: readonly string[], reserved: readonly string[]): Generator<Refusal> {
  for (const name of names.filter((each) => !isTemplate(each))) {
    const fix = 'Use two or more lower-case letters, digits and single underscores.';
    if (reserved.includes(name)) yield [`The semantic layer reserves the name ${name}.`, 'Choose another name.'];
    else if (!NAME.test(name)) yield [`${name} is not a valid name in the semantic layer.`, fix];
  }
}

function* modelRefusals({ name, data }: PropertyEntry): Generator<Refusal> {
  const [entities, dimensions, measures] = [
    recordsOf(data.entities),
    recordsOf(data.dimensions),
    recordsOf(data.measures),
  ];
  const names = namesOf([...entities, ...dimensions, ...measures]);
  yield* nameRefusals([name], RESERVED);
  yield* nameRefusals(names, [...RESERVED, ...KEYWORDS]);
  const repeated = firstRepeated(names);
  if (repeated) yield [`The semantic model ${name} uses the name ${repeated} twice.`, RENAME];

  const primary = namesOf(entities.filter((entity) => kindOf(entity) === 'primary'));
  const keys = new Set([...primary, ...textsOf(data.primary_entity)]);
  if (keys.size > 1) yield [`The semantic model ${name} has several primary entities.`, 'Keep one.'];
  if (keys.size === 0 && dimensions.length > 0)
    yield [`The semantic model ${name} has dimensions but no primary entity.`, 'Add one, or set primary_entity.'];

  const times = dimensions.filter((dimension) => kindOf(dimension) === 'time');
  for (const time of namesOf(times.filter((each) => !each.type_params)))
    yield [`The time dimension ${time} has no granularity.`, 'Set type_params.time_granularity.'];
  const usual = dataOf(data.defaults).agg_time_dimension;
  const wanted = textsOf([usual, ...measures.map((measure) => measure.agg_time_dimension)]);
  for (const time of new Set(wanted.filter((each) => !namesOf(times).includes(each))))
    yield [`${time} is not a time dimension of the semantic model ${name}.`, 'Add it, or change agg_time_dimension.'];
  for (const measure of measures) {
    const subject = `The measure ${textOf(measure.name)}`;
    const aggregation = kindOf(measure, 'agg');
    if (!(measure.agg_time_dimension ?? usual))
      yield [`${subject} has no agg_time_dimension.`, 'Set it on the measure, or under defaults.'];
    if (aggregation === 'percentile' && !dataOf(measure.agg_params).percentile)
      yield [`${subject} names no percentile.`, 'Set agg_params.percentile.'];
    if (aggregation === 'count' && (measure.expr ?? null) === null) yield [`${subject} counts no expr.`, 'Set expr.'];
  }
}

function* metricRefusals({ name, data }: PropertyEntry): Generator<Refusal> {
  yield* nameRefusals([name], RESERVED);
  const params = dataOf(data.type_params);
  const cumulative = dataOf(params.cumulative_type_params);
  const isSetTwice =
    (cumulative.window && cumulative.grain_to_date) ||
    recordsOf(params.metrics).some((input) => input.offset_window && input.offset_to_grain);
  if (isSetTwice) yield [`The metric ${name} has both a window and a grain.`, 'Remove one of them.'];
}

const fault = ({ location }: PropertyEntry, [message, fix]: Refusal): Problem => ({
  ...location,
  severity: 'fault',
  code: 'invalid-properties',
  message,
  fix,
});

function repeats(
  entries: readonly PropertyEntry[],
  what: string,
  valuesOf: (data: Data) => readonly string[],
): Problem[] {
  const value = firstRepeated(entries.flatMap(({ data }) => [...new Set(valuesOf(data))]));
  const last = entries.findLast(({ data }) => value !== undefined && valuesOf(data).includes(value));
  return last && !isTemplate(value) ? [fault(last, [`Two ${what} ${value}.`, RENAME])] : [];
}

export function semanticManifestFaults(
  models: readonly PropertyEntry[],
  allMetrics: readonly PropertyEntry[],
): Problem[] {
  const metrics = allMetrics.filter(({ data }) => !isOfOtherSpec(data));
  const makesMetrics = models.some(({ data }) => recordsOf(data.measures).some((each) => each.create_metric === true));
  if (models.length === 0 || (metrics.length === 0 && !makesMetrics)) return [];
  return [
    ...models.flatMap((entry) => [...modelRefusals(entry)].map((refusal) => fault(entry, refusal))),
    ...metrics.flatMap((entry) => [...metricRefusals(entry)].map((refusal) => fault(entry, refusal))),
    ...repeats(models, 'semantic models have a measure named', ({ measures }) => namesOf(recordsOf(measures))),
    ...repeats(models, 'semantic models have the label', ({ label }) => textsOf(label)),
    ...repeats(metrics, 'metrics have the label', ({ label }) => textsOf(label)),
  ];
}

function isTimeSpine({ kind, name, properties }: Node): boolean {
  if (name === 'metricflow_time_spine' && kind !== 'source') return true;
  const wanted = dataOf(properties.time_spine).standard_granularity_column;
  const column = wanted === undefined ? undefined : recordsOf(properties.columns).find((each) => each.name === wanted);
  const grain = column && kindOf(column, 'granularity');
  return grain !== undefined && (DAY_OR_FINER.includes(grain) || isTemplate(grain));
}

export function timeSpineFaults([first]: readonly PropertyEntry[], nodes: readonly Node[]): Problem[] {
  if (!first || nodes.some(isTimeSpine)) return [];
  const message = 'The semantic layer has no time spine with a granularity of a day or finer.';
  return [fault(first, [message, 'Set time_spine on a model of dates, and granularity on its column.'])];
}
