/** What the analysis needs to know about functions. Any other function is a pure function of its arguments. */
import { words } from './dialects.js';
import type { Term } from './plan.js';

const AGGREGATES = words(`count count_if countif sum total avg mean min max min_by max_by arg_min arg_max argmin argmax
  median mode any_value arbitrary first last every bool_and bool_or logical_and logical_or bit_and bit_or
  bit_xor corr covar_pop covar_samp stddev stddev_pop stddev_samp std var_pop var_samp variance variance_pop
  variance_samp skew skewness kurtosis percentile percentile_cont percentile_disc percentile_approx quantile
  quantile_cont quantile_disc listagg group_concat list collect_list collect_set arrayagg objectagg histogram product
  entropy mad fsum favg geomean hll hll_accumulate hll_combine minhash minhash_combine approximate_similarity
  approximate_jaccard_index approximate_count_distinct grouping grouping_id try_sum try_avg #pivot`);

const ORDERED = words(`listagg string_agg group_concat array_agg arrayagg list collect_list collect_set array_concat_agg
  json_agg jsonb_agg array_unique_agg any_value arbitrary first last`);

const VOLATILE = words(`random rand uniform normal zipf randstr uuid uuid_string generate_uuid gen_random_uuid
  uuid_generate_v4 seq1 seq2 seq4 seq8 nextval monotonically_increasing_id`);

const SET_RETURNING = words(`unnest explode explode_outer posexplode posexplode_outer inline inline_outer stack
  generate_series generate_subscripts json_array_elements json_array_elements_text jsonb_array_elements
  jsonb_array_elements_text json_each json_each_text jsonb_each jsonb_each_text json_object_keys jsonb_object_keys
  regexp_split_to_table regexp_matches string_to_table jsonb_path_query`);

/** Functions known to be no aggregate, which a user's own function could be. */
const SCALARS = words(`case cast try_cast safe_cast coalesce nvl ifnull nullif iff if and or not in between like ilike
  upper lower trim concat round floor ceil abs date date_trunc dateadd datediff to_date to_char year month day md5 left
  right substr substring split_part replace greatest least`);

/** Marks the function of a window, so that `sum(x) over ()` is no aggregate. */
export const WINDOWED = 'windowed ';

export function isAggregate(name: string, args: readonly Term[]): boolean {
  if (name.startsWith(WINDOWED) || name === '#over') return false;
  return AGGREGATES.has(name) || /_agg$|^approx_|^regr_/.test(name) || args.some(isAggregateClause);
}

const isAggregateClause = (arg: Term): boolean =>
  arg.kind === 'literal' ? arg.text === '#distinct' : arg.kind === 'call' && ['#order', '#filter'].includes(arg.name);

/** Whether the order of its input shows in its result. */
export const followsOrder = (name: string): boolean => ORDERED.has(name);
export const isVolatile = (name: string): boolean => VOLATILE.has(name);
export const returnsSet = (name: string): boolean => SET_RETURNING.has(name);
export const isScalar = (name: string): boolean => SCALARS.has(name) || /^(?:[^a-z#]|is |unary )/.test(name);

/** Whether it is computed over the rows around it, and not from its own row alone. */
export const readsOtherRows = (name: string): boolean => ['#over', '#hierarchy', '#sample', '#expand'].includes(name);

export const isGroupingSet = (name: string): boolean => ['rollup', 'cube', 'grouping sets', '#row'].includes(name);
