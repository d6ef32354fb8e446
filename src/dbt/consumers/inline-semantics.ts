/** From dbt 1.12, a model's own entry may hold its semantic model and metrics. They are put in the older form. */
import { dataOf, isData, LINE, lineOf, recordsOf, textOf, type Data } from '../project/data.js';
import type { Member } from '../project/project.js';
import { entriesIn, type PropertyEntry } from '../project/properties.js';

/** A column's `entity` or `dimension` is a type, or a mapping that may give it another name. */
function elementsOf(model: Data, key: 'entity' | 'dimension'): Data[] {
  return recordsOf(model.columns).flatMap(({ name, granularity, [key]: element }) =>
    element ? [{ name, granularity, ...(isData(element) ? element : { type: element }), expr: name }] : [],
  );
}

const AGGREGATION = ['agg', 'expr', 'percentile', 'percentile_type', 'non_additive_dimension', 'agg_time_dimension'];

/** A simple metric aggregates by itself, and so is also a measure. */
function measureOf(metric: Data): Data {
  const { percentile, percentile_type: type, ...rest } = Object.fromEntries(AGGREGATION.map((it) => [it, metric[it]]));
  const params = { percentile, ...(type === 'discrete' && { use_discrete_percentile: true }) };
  return { ...rest, name: metric.name, ...(percentile !== undefined && { agg_params: params }) };
}

/** Inputs that stood under `type_params` now stand beside `type`. */
export function withTypeParams(metric: Data): Data {
  if ('type_params' in metric || 'model' in metric) return metric;
  const { name, join_to_timespine, fill_nulls_with, window, grain_to_date, period_agg } = metric;
  const { expr, numerator, denominator, entity, calculation, constant_properties } = metric;
  const inputs = [metric.input_metrics, metric.input_metric, metric.base_metric, metric.conversion_metric];
  const params =
    'agg' in metric
      ? { measure: { name, join_to_timespine, fill_nulls_with } }
      : { expr, numerator, denominator, metrics: inputs.flat().filter(Boolean), window, grain_to_date, period_agg };
  return { ...metric, type_params: { ...params, entity, calculation, constant_properties } };
}

export function inlineSemantics(member: Member): {
  readonly models: PropertyEntry[];
  readonly metrics: PropertyEntry[];
} {
  const [models, metrics]: [PropertyEntry[], PropertyEntry[]] = [[], []];
  for (const entry of entriesIn(member, 'models', [])) {
    const { data, location } = entry;
    const settings = dataOf(data.semantic_model);
    if (!data.semantic_model || settings.enabled === false) continue;
    const derived = dataOf(data.derived_semantics);
    const own = recordsOf(data.metrics);
    models.push({
      ...entry,
      name: textOf(settings.name) ?? entry.name,
      data: {
        [LINE]: location.line,
        model: `ref('${entry.name}')`,
        group: settings.group,
        config: settings.config,
        primary_entity: data.primary_entity,
        defaults: { agg_time_dimension: data.agg_time_dimension ?? settings.agg_time_dimension },
        entities: [...elementsOf(data, 'entity'), ...recordsOf(derived.entities)],
        dimensions: [...elementsOf(data, 'dimension'), ...recordsOf(derived.dimensions)],
        measures: own.filter((metric) => 'agg' in metric).map(measureOf),
      },
    });
    for (const metric of own) {
      const name = textOf(metric.name);
      if (name) metrics.push({ ...entry, name, data: metric, location: { ...location, line: lineOf(metric) } });
    }
  }
  return { models, metrics };
}
