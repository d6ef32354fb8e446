/** The types of a resource's config. dbt lets any other key through, for adapters and macros to read. */
import { words } from '../../sql/index.js';
import { textOf } from '../project/data.js';
import {
  anything,
  either,
  flag,
  integer as wholeNumber,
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
  type YamlSchema,
} from './schema.js';

const COLOURS = words(`aliceblue antiquewhite aqua aquamarine azure beige bisque black blanchedalmond blue blueviolet
  brown burlywood cadetblue chartreuse chocolate coral cornflowerblue cornsilk crimson cyan darkblue darkcyan
  darkgoldenrod darkgray darkgreen darkkhaki darkmagenta darkolivegreen darkorange darkorchid darkred darksalmon
  darkseagreen darkslateblue darkslategray darkturquoise darkviolet deeppink deepskyblue dimgray dodgerblue firebrick
  floralwhite forestgreen fuchsia gainsboro ghostwhite gold goldenrod gray green greenyellow honeydew hotpink indianred
  indigo ivory khaki lavender lavenderblush lawngreen lemonchiffon lightblue lightcoral lightcyan lightgoldenrodyellow
  lightgray lightgreen lightpink lightsalmon lightseagreen lightskyblue lightslategray lightsteelblue lightyellow lime
  limegreen linen magenta maroon mediumaquamarine mediumblue mediumorchid mediumpurple mediumseagreen mediumslateblue
  mediumspringgreen mediumturquoise mediumvioletred midnightblue mintcream mistyrose moccasin navajowhite navy oldlace
  olive olivedrab orange orangered orchid palegoldenrod palegreen paleturquoise palevioletred papayawhip peachpuff peru
  pink plum powderblue purple rebeccapurple red rosybrown royalblue saddlebrown salmon sandybrown seagreen seashell
  sienna silver skyblue slateblue slategray snow springgreen steelblue tan teal thistle tomato turquoise violet wheat
  white whitesmoke yellow yellowgreen`);

const colour = matching(new RegExp(`^(|#([\\da-f]{3}){1,2}|${COLOURS.join('|')})$`, 'i'), 'a hex code or a colour');
// In config, dbt converts digits that are quoted.
const integer: YamlSchema = {
  ...wholeNumber,
  fits: (value) => wholeNumber.fits(value) || /^-?\d+$/.test(textOf(value) ?? ''),
};
const maybeText = optional(text);
const maybeFlag = optional(flag);

export const ACCESS = oneOf('private protected public');
export const PERIOD = oneOf('minute hour day');

const age = optional(record({ count: optional(integer), period: optional(PERIOD) }));
const hooks = list(either(text, record({ sql: text, transaction: flag }, { required: 'sql' })));

const COMMON = { enabled: flag, tags: textOrTexts, meta: mapping, group: maybeText };
const RELATION = { ...COMMON, alias: maybeText, schema: maybeText, database: maybeText };

const BUILT = {
  ...RELATION,
  materialized: text,
  incremental_strategy: maybeText,
  persist_docs: mapping,
  'pre-hook': hooks,
  'post-hook': hooks,
  quoting: mapping,
  column_types: mapping,
  full_refresh: maybeFlag,
  unique_key: optional(textOrTexts),
  // dbt takes a value that it does not know for `ignore`.
  on_schema_change: maybeText,
  on_configuration_change: oneOf('apply continue fail'),
  grants: mapping,
  packages: texts,
  docs: record({ show: flag, node_color: optional(colour) }),
  contract: record({ enforced: flag, alias_types: flag }),
};

const bothOrNeither: Rule = ({ count = null, period = null }) =>
  (count === null) !== (period === null) && ['needs both a count and a period', 'Set the one that is missing.'];

const buildAfter = record(
  { count: optional(integer), period: optional(PERIOD), updates_on: oneOf('any all') },
  { rules: [bothOrNeither] },
);

const metaColumns = words('dbt_valid_to dbt_valid_from dbt_scd_id dbt_updated_at dbt_is_deleted');

const checkedColumns: Rule = ({ strategy, check_cols: columns }) => {
  if (strategy === 'timestamp' && Object.keys(columns ?? '').length > 0)
    return ['sets check_cols under the timestamp strategy', 'Remove check_cols, or use the check strategy.'];
  const isWord = strategy === 'check' && typeof columns === 'string' && columns !== 'all';
  return isWord && ['sets check_cols to text other than "all"', 'Put the columns in a list.'];
};

const threshold: YamlSchema = {
  expected: 'a comparison, such as ">10"',
  fits: (value) => typeof value === 'string' && !/^\s*\d*\s*$/.test(value),
};

export const CONFIGS = {
  model: record({
    ...BUILT,
    access: ACCESS,
    freshness: either(record({ build_after: buildAfter }), anything),
  }),
  seed: record({ ...BUILT, materialized: oneOf('seed'), delimiter: text, quote_columns: maybeFlag }),
  snapshot: record(
    {
      ...BUILT,
      strategy: maybeText,
      target_schema: maybeText,
      target_database: maybeText,
      updated_at: maybeText,
      check_cols: optional(textOrTexts),
      dbt_valid_to_current: maybeText,
      snapshot_meta_column_names: record(Object.fromEntries(metaColumns.map((name) => [name, maybeText]))),
    },
    { rules: [checkedColumns] },
  ),
  source: record({
    enabled: flag,
    freshness: optional(record({ warn_after: age, error_after: age })),
    loaded_at_field: maybeText,
    loaded_at_query: maybeText,
  }),
  test: record({
    ...RELATION,
    severity: oneOf('warn error', true),
    store_failures: maybeFlag,
    store_failures_as: optional(oneOf('table view ephemeral')),
    where: maybeText,
    limit: optional(integer),
    fail_calc: text,
    warn_if: threshold,
    error_if: threshold,
  }),
  other: record({ enabled: flag, tags: textOrTexts, meta: mapping }),
} satisfies Record<string, YamlSchema>;
