/** What dbt demands of each semantic model, metric and saved query, taken alone. */
import { dataOf, listOf, textOf, type Data } from '../project/data.js';
import {
  chosen,
  either,
  exactly,
  flag,
  integer,
  list,
  mapping,
  matching,
  oneOf,
  optional,
  record,
  text,
  textOrTexts,
  texts,
  type Rule,
} from './schema.js';

export const GRAINS = 'nanosecond microsecond millisecond second minute hour day week month quarter year';
export const GRANULARITY = oneOf(GRAINS, true);

const maybeText = optional(text);
const filter = optional(textOrTexts);
const AGGREGATION = oneOf('sum min max count count_distinct sum_boolean average percentile median', true);
const ELEMENT = { name: text, description: maybeText, label: maybeText, expr: maybeText, config: mapping };

export const kindOf = (data: Data, key = 'type'): string | undefined => textOf(data[key])?.toLowerCase();

const entity = exactly(
  { ...ELEMENT, type: oneOf('primary unique foreign natural', true), role: maybeText },
  'name type',
);

const dimension = exactly(
  {
    ...ELEMENT,
    type: oneOf('categorical time', true),
    is_partition: flag,
    type_params: optional(
      exactly({ time_granularity: GRANULARITY, validity_params: optional(mapping) }, 'time_granularity'),
    ),
  },
  'name type',
);

const measure = exactly(
  {
    ...ELEMENT,
    agg: AGGREGATION,
    expr: optional(either(text, flag, integer)),
    agg_params: optional(mapping),
    non_additive_dimension: optional(
      exactly({ name: text, window_choice: AGGREGATION, window_groupings: texts }, 'name window_choice'),
    ),
    agg_time_dimension: maybeText,
    create_metric: flag,
  },
  'name agg',
);

export const SEMANTIC_MODEL = exactly(
  {
    name: text,
    model: matching(/^\s*ref\s*\([^]*\)\s*$/, "a call such as ref('orders')"),
    config: mapping,
    description: maybeText,
    label: maybeText,
    defaults: optional(exactly({ agg_time_dimension: maybeText })),
    entities: list(entity),
    measures: list(measure),
    dimensions: list(dimension),
    primary_entity: maybeText,
  },
  'model',
);

const window = optional(matching(/^\d+ \S+$/, 'a count and a period, such as "7 days"'));
const INPUT = { name: text, filter, alias: maybeText };
const measureInput = either(
  text,
  exactly({ ...INPUT, join_to_timespine: flag, fill_nulls_with: optional(integer) }, 'name'),
);
const metricInput = either(text, exactly({ ...INPUT, offset_window: window, offset_to_grain: maybeText }, 'name'));

const typeParams = exactly({
  measure: optional(measureInput),
  numerator: optional(metricInput),
  denominator: optional(metricInput),
  expr: optional(either(text, flag)),
  window,
  grain_to_date: maybeText,
  metrics: optional(list(metricInput)),
  conversion_type_params: optional(
    exactly(
      {
        base_measure: measureInput,
        conversion_measure: measureInput,
        entity: text,
        calculation: oneOf('conversions conversion_rate', true),
        window,
        constant_properties: optional(list(mapping)),
      },
      'base_measure conversion_measure entity',
    ),
  ),
  cumulative_type_params: optional(
    exactly({ window, grain_to_date: maybeText, period_agg: oneOf('first last average', true) }),
  ),
});

const INPUTS_OF_TYPE = new Map([
  ['simple', ['measure']],
  ['cumulative', ['measure']],
  ['ratio', ['numerator', 'denominator']],
  ['derived', ['metrics']],
  ['conversion', ['conversion_type_params']],
]);

const hasInputs: Rule = (metric) => {
  const params = dataOf(metric.type_params);
  const absent = INPUTS_OF_TYPE.get(kindOf(metric) ?? '')?.find((key) => listOf(params[key]).length === 0);
  return absent !== undefined && [`has no type_params.${absent}`, `Set ${absent}.`];
};

const metric = exactly(
  {
    name: matching(/^[a-z]\w{0,249}$/i, 'letters, digits and underscores, starting with a letter'),
    label: text,
    type: oneOf([...INPUTS_OF_TYPE.keys()].join(' '), true),
    type_params: typeParams,
    description: text,
    filter,
    time_granularity: maybeText,
    meta: mapping,
    tags: texts,
    config: mapping,
  },
  'label type type_params',
  hasInputs,
);

/** Keys of the metrics of dbt before 1.6 and from 1.12, whose rules are not those of 1.11. */
const OTHER_SPECS = /^(model|calculation_method|sql|agg|input_metrics?|numerator|base_metric)$/;

export const isOfOtherSpec = (data: Data): boolean =>
  !('type_params' in data) && Object.keys(data).some((key) => OTHER_SPECS.test(key));

export const METRIC = chosen((data) => (isOfOtherSpec(data) ? mapping : metric));

export const SAVED_QUERY = exactly(
  {
    name: text,
    query_params: exactly({
      metrics: texts,
      group_by: list(matching(/^\s*(\w*Dimension|Entity|Metric)\s*\(/, "a call such as Dimension('order__status')")),
      where: filter,
      order_by: texts,
      limit: optional(integer),
    }),
    description: maybeText,
    label: maybeText,
    exports: list(exactly({ name: text, config: record({ export_as: oneOf('table view', true) }) }, 'name')),
    config: mapping,
    tags: textOrTexts,
  },
  'query_params',
);
