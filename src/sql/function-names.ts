/**
 * The built-in functions of the dialects, by what they are known to do. A name goes in a list of safe functions only
 * if it is safe in every dialect that has it. Leaving one out costs precision, never soundness.
 */
import { words, wordSet } from './words.js';

const LOGIC = `and or not in between like ilike rlike regexp glob similar overlaps collate div case cast try_cast safe_cast
  convert try coalesce nvl nvl2 ifnull nullif nullifzero zeroifnull iff if decode switch greatest least equal_null nanvl
  greatest_ignore_nulls least_ignore_nulls isnull isnotnull booland boolor boolnot boolxor num_nulls num_nonnulls typeof
  pg_typeof iferror iserror nulliferror`;

const NUMBERS = `abs acos acosh add asin asinh atan atan2 atanh bround cbrt ceil ceiling cos cosh cot coth csc csch degrees
  dexp div0 div0null divide dlog1 dlog10 e even exp expm1 factorial fdiv floor fmod gamma gcd haversine hypot ieee_divide
  is_inf is_nan isfinite isinf isnan lcm lgamma ln log log10 log1p log2 mod multiply negative pi pmod positive pow power
  radians range_bucket rint round round_even roundbankers safe_add safe_divide safe_multiply safe_negate safe_subtract
  scale sec sech sign signbit signum sin sinh sqrt square subtract tan tanh trim_scale trunc truncate try_add try_divide
  try_mod try_multiply try_subtract width_bucket bit_count bit_get bit_position bitand bitnot bitor bitshiftleft
  bitshiftright bitxor get_bit get_byte getbit set_bit set_byte shiftleft shiftright shiftrightunsigned xor conv bin
  to_base strtol regr_valx regr_valy cosine_distance euclidean_distance vector_cosine_similarity vector_inner_product
  vector_l1_distance vector_l2_distance`;

const TEXT = `ascii bit_length btrim byte_length char char_length character_length charindex chr code_points_to_bytes
  code_points_to_string concat concat_ws contains contains_substr damerau_levenshtein difference edit_distance editdist3
  editdistance elt ends_with endswith find_in_set format format_bytes format_number format_string hamming initcap insert
  instr jaccard jaro_similarity jaro_winkler_similarity jarowinkler_similarity lcase left len length levenshtein locate
  lower lpad ltrim mask nfc_normalize normalize normalize_and_casefold octet_length ord overlay parse_filename parse_ip
  parse_path parse_url position prefix printf quote_ident quote_literal quote_nullable regexp_contains regexp_count
  regexp_escape regexp_extract regexp_extract_all regexp_full_match regexp_instr regexp_like regexp_match regexp_replace
  regexp_split_to_array regexp_substr regexp_substr_all repeat replace replicate reverse right rpad rtrim rtrimmed_length
  safe_convert_bytes_to_string soundex space split split_part split_to_array starts_with startswith str_split
  str_split_regex string_split string_split_regex string_to_array strip_accents strlen strpos strtok strtok_to_array substr
  substring substring_index suffix textlen to_ascii to_code_points to_tsquery to_tsvector translate trim ucase unicode upper
  url_decode url_encode net.host net.reg_domain net.public_suffix net.ip_from_string net.safe_ip_from_string
  net.ip_to_string net.ip_net_mask net.ip_trunc net.ipv4_from_int64 net.ipv4_to_int64`;

const ENCODINGS = `base64 base64_decode_binary base64_decode_string base64_encode convert_from convert_to crc32 encode
  farm_fingerprint farmfingerprint64 fnv_hash from_base32 from_base64 from_binary from_hex func_sha1 hash hashtext hex
  hex_decode_binary hex_decode_string hex_encode md5 md5_binary md5_hex md5_number md5_number_lower md5_number_lower64
  md5_number_upper md5_number_upper64 sha sha1 sha1_binary sha1_hex sha2 sha2_binary sha2_hex sha224 sha256 sha384 sha512
  to_base32 to_base64 to_hex try_base64_decode_binary try_base64_decode_string try_hex_decode_binary try_hex_decode_string
  unbase64 unhex uuid_generate_v3 uuid_generate_v5 xxhash64`;

const CONVERSIONS = `bigint binary bool boolean decimal double float float64 int int64 smallint string text tinyint lax_bool
  lax_float64 lax_int64 lax_string parse_bignumeric parse_numeric to_array to_binary to_boolean to_char to_decimal to_double
  to_number to_numeric to_object to_varchar to_variant try_to_binary try_to_boolean try_to_decimal try_to_double
  try_to_number try_to_numeric as_array as_binary as_boolean as_char as_date as_decimal as_double as_integer as_number
  as_object as_real as_time as_timestamp_ltz as_timestamp_ntz as_timestamp_tz as_varchar is_array is_binary is_boolean
  is_char is_date is_decimal is_double is_integer is_null_value is_object is_real is_time is_varchar`;

const DATES = `add_months century convert_timezone date date_add date_bin date_bucket date_cmp date_diff date_format
  date_from_parts date_from_unix_date date_parse date_part date_part_year date_sub date_trunc dateadd datediff datefromparts
  datepart datesub datetime datetime_add datetime_bucket datetime_diff datetime_sub datetime_trunc datetrunc day dayname
  dayofmonth dayofweek dayofweekiso dayofyear days_in_month decade epoch epoch_ms epoch_ns epoch_us era extract format_date
  format_datetime format_time format_timestamp from_iso8601_date from_iso8601_timestamp from_iso8601_timestamp_nanos
  from_unixtime from_utc_timestamp hour isodow isoyear julian justify_days justify_hours justify_interval last_day make_date
  make_dt_interval make_interval make_time make_timestamp make_timestamp_ms make_timestamp_ns make_timestamptz
  make_ym_interval microsecond millennium millisecond minute month monthname months_between nanosecond next_day parse_date
  parse_datetime parse_time parse_timestamp previous_day quarter second strftime strptime time time_add time_bucket
  time_diff time_from_parts time_slice time_sub time_trunc timeadd timediff timefromparts timestamp timestamp_add
  timestamp_bucket timestamp_diff timestamp_from_parts timestamp_ltz_from_parts timestamp_micros timestamp_millis
  timestamp_ntz_from_parts timestamp_seconds timestamp_sub timestamp_trunc timestamp_tz_from_parts timestampadd
  timestampdiff timestampfromparts timezone timezone_hour timezone_minute to_date to_days to_hours to_iso8601
  to_microseconds to_milliseconds to_minutes to_months to_seconds to_time to_timestamp to_timestamp_ltz to_timestamp_ntz
  to_timestamp_tz to_unix_timestamp to_utc_timestamp to_weeks to_years try_strptime try_to_date try_to_time try_to_timestamp
  try_to_timestamp_ltz try_to_timestamp_ntz try_to_timestamp_tz unix_date unix_micros unix_millis unix_seconds week weekday
  weekiso weekofyear year yearofweek yearofweekiso yearweek`;

const ARRAYS = `aggregate apply array array_aggr array_aggregate array_append array_apply array_cat array_compact array_concat
  array_construct array_construct_compact array_contains array_cosine_similarity array_dims array_distance array_distinct
  array_except array_extract array_fill array_filter array_first array_flatten array_generate_range array_has array_has_all
  array_has_any array_indexof array_insert array_intersect array_intersection array_join array_last array_length array_lower
  array_max array_min array_ndims array_pop_back array_pop_front array_position array_positions array_prepend
  array_push_back array_push_front array_reduce array_remove array_remove_at array_repeat array_replace array_reverse
  array_reverse_sort array_size array_slice array_sort array_to_string array_transform array_union array_unique array_upper
  array_value array_zip arrays_overlap arrays_to_object arrays_zip cardinality element_at exists filter flatten forall
  generate_array generate_date_array generate_timestamp_array get get_array_length list_aggr list_aggregate list_any_value
  list_append list_apply list_avg list_bool_and list_bool_or list_cat list_concat list_contains list_cosine_similarity
  list_count list_distance list_distinct list_dot_product list_element list_extract list_filter list_first list_grade_up
  list_has list_has_all list_has_any list_indexof list_intersect list_last list_max list_median list_min list_mode list_pack
  list_position list_prepend list_product list_reduce list_resize list_reverse list_reverse_sort list_select list_slice
  list_sort list_string_agg list_sum list_transform list_unique list_value list_where list_zip offset ordinal range reduce
  safe_offset safe_ordinal sequence size slice sort_array subarray transform trim_array try_element_at zip_with`;

const OBJECTS = `can_json_parse check_json check_xml from_csv from_json from_xml get_ignore_case get_json_object get_path
  is_valid_json is_valid_json_array json json_array json_array_append json_array_insert json_array_length json_build_array
  json_build_object json_contains json_exists json_extract json_extract_array json_extract_array_element_text
  json_extract_path json_extract_path_text json_extract_scalar json_extract_string json_extract_string_array json_format
  json_keys json_merge_patch json_object json_parse json_pretty json_query json_query_array json_quote json_remove
  json_serialize json_set json_size json_strip_nulls json_structure json_transform json_type json_typeof json_valid
  json_value json_value_array jsonb_array_length jsonb_build_array jsonb_build_object jsonb_extract_path
  jsonb_extract_path_text jsonb_insert jsonb_object jsonb_path_exists jsonb_path_match jsonb_path_query_array
  jsonb_path_query_first jsonb_pretty jsonb_set jsonb_strip_nulls jsonb_typeof array_to_json map map_cat map_concat
  map_contains map_contains_key map_delete map_entries map_extract map_extract_value map_filter map_from_arrays
  map_from_entries map_insert map_keys map_pick map_size map_values map_zip_with named_struct object object_construct
  object_construct_keep_null object_delete object_insert object_keys object_pick parse_json parse_xml row row_to_json
  str_to_map strip_null_value struct struct_concat struct_extract struct_insert struct_pack struct_update to_csv to_json
  to_json_string to_jsonb to_xml transform_keys transform_values try_parse_json try_variant_get union_extract union_tag
  union_value variant_get xmlget`;

const GEOGRAPHY = `st_area st_asbinary st_asgeojson st_astext st_aswkb st_aswkt st_azimuth st_boundary st_buffer st_centroid
  st_closestpoint st_contains st_convexhull st_coveredby st_covers st_difference st_dimension st_disjoint st_distance
  st_dwithin st_endpoint st_envelope st_equals st_geogfromgeojson st_geogfromtext st_geogfromwkb st_geogpoint st_geohash
  st_geometrytype st_geomfromgeojson st_geomfromtext st_geomfromwkb st_intersection st_intersects st_isempty st_isvalid
  st_length st_makepoint st_makepolygon st_npoints st_numpoints st_perimeter st_point st_setsrid st_simplify st_srid
  st_startpoint st_touches st_transform st_within st_x st_xmax st_xmin st_y st_ymax st_ymin to_geography to_geometry
  try_to_geography try_to_geometry`;

const TRINO = `all_match any_match none_match array_histogram combinations contains_sequence ngrams zip multimap_from_entries
  split_to_map split_to_multimap at_timezone with_timezone day_of_month day_of_week day_of_year dow doy week_of_year
  year_of_week yow last_day_of_month from_unixtime_nanos to_unixtime parse_duration parse_data_size human_readable_seconds
  bitwise_and bitwise_or bitwise_xor bitwise_not bitwise_left_shift bitwise_right_shift bitwise_right_shift_arithmetic
  from_base infinity nan is_finite is_infinite beta_cdf normal_cdf inverse_beta_cdf inverse_normal_cdf cosine_similarity
  wilson_interval_lower wilson_interval_upper char2hexint codepoint index hamming_distance levenshtein_distance luhn_check
  word_stem regexp_position regexp_split from_utf8 to_utf8 from_base64url to_base64url from_big_endian_32
  from_big_endian_64 to_big_endian_32 to_big_endian_64 from_ieee754_32 from_ieee754_64 to_ieee754_32 to_ieee754_64 hmac_md5
  hmac_sha1 hmac_sha256 hmac_sha512 murmur3 spooky_hash_v2_32 spooky_hash_v2_64 is_json_scalar json_array_contains
  json_array_get url_extract_fragment url_extract_host url_extract_parameter url_extract_path url_extract_port
  url_extract_protocol url_extract_query empty_approx_set hash_counts intersection_cardinality jaccard_index
  quantile_at_value value_at_quantile values_at_quantiles great_circle_distance to_spherical_geography
  from_geojson_geometry to_geojson_geometry st_geometryfromtext st_geomfrombinary st_linefromtext st_polygon st_crosses
  st_overlaps`;

/** What Dune adds to Trino. Each function of bytes has two names. */
const DUNE = `keccak from_base58 to_base58 ${words(`concat length ltrim rtrim position replace reverse starts_with substring
  to_bigint to_decimal to_int256 to_integer to_uint256`)
  .map((name) => `bytearray_${name} varbinary_${name}`)
  .join(' ')}`;

/** One value from the arguments of one row, and always the same one. */
export const PURE_SCALARS = wordSet(
  [LOGIC, NUMBERS, TEXT, ENCODINGS, CONVERSIONS, DATES, ARRAYS, OBJECTS, GEOGRAPHY, TRINO, DUNE].join(' '),
);

/** Aggregates that give one result however their input is sorted. Ties rule out `mode` and `max_by`. */
export const ORDER_FREE_AGGREGATES =
  wordSet(`count count_if countif count_star sum total avg mean min max median every bool_and
  bool_or logical_and logical_or booland_agg boolor_agg boolxor_agg bit_and bit_or bit_xor bitand_agg bitor_agg bitxor_agg
  bitstring_agg hash_agg corr covar_pop covar_samp stddev stddev_pop stddev_samp std var_pop var_samp variance variance_pop
  variance_samp skew skewness kurtosis kurtosis_pop sem percentile percentile_cont percentile_disc quantile quantile_cont
  quantile_disc histogram histogram_exact product entropy mad fsum favg kahan_sum sumkahan geomean geometric_mean wavg
  weighted_avg regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy hll
  hll_accumulate hll_combine minhash minhash_combine approximate_similarity approximate_jaccard_index approx_count_distinct
  approx_distinct approximate_count_distinct grouping grouping_id try_sum try_avg bitwise_and_agg bitwise_or_agg
  bitwise_xor_agg approx_set make_set_digest merge_set_digest #pivot`);

/** Aggregates that depend on nothing but their input and its order. */
export const ORDERED_AGGREGATES =
  wordSet(`listagg string_agg group_concat array_agg arrayagg list collect_list collect_set
  array_concat_agg array_union_agg array_unique_agg json_agg jsonb_agg json_arrayagg json_object_agg jsonb_object_agg
  json_objectagg json_group_array json_group_object json_group_structure object_agg objectagg map_agg xmlagg any_value
  arbitrary first last mode min_by max_by arg_min arg_max argmin argmax arg_min_null arg_max_null approx_percentile
  percentile_approx approx_quantile approx_quantiles approx_top_count approx_top_k approx_top_sum st_union_agg
  multimap_agg map_union reduce_agg approx_most_frequent numeric_histogram qdigest_agg tdigest_agg merge convex_hull_agg
  geometry_union_agg`);

/** Functions that stand only before OVER. */
export const WINDOW_FUNCTIONS =
  wordSet(`row_number rank dense_rank rank_dense percent_rank cume_dist ntile lag lead first_value
  last_value nth_value ratio_to_report conditional_change_event conditional_true_event`);

/** In a select list, these multiply the rows. */
export const SET_RETURNING =
  wordSet(`unnest unlist explode explode_outer posexplode posexplode_outer inline inline_outer stack
  variant_explode variant_explode_outer generate_series generate_subscripts json_array_elements json_array_elements_text
  jsonb_array_elements jsonb_array_elements_text json_each json_each_text jsonb_each jsonb_each_text json_object_keys
  jsonb_object_keys json_populate_recordset jsonb_populate_recordset json_to_recordset jsonb_to_recordset
  regexp_split_to_table regexp_matches string_to_table jsonb_path_query arrayjoin`);

/** Repeatable, but no plain function of one row: syntax written as a call, and table functions. A file is like a source. */
export const OTHER_REPEATABLE = wordSet(`any some all rollup cube sys_connect_by_path generator split_to_table
  strtok_split_to_table json_tuple json_to_record jsonb_to_record read_csv read_csv_auto read_json read_json_auto
  read_parquet parquet_scan delta_scan iceberg_scan`);

/** The same throughout one statement, and different in the next. */
export const CLOCKS =
  wordSet(`current_date current_time current_timestamp current_datetime localtime localtimestamp now today
  sysdate systimestamp getdate curdate transaction_timestamp statement_timestamp get_current_time get_current_timestamp
  current_localtime current_localtimestamp ago`);

/** Treated as any unlisted function is. The list only lets a report say more than "unknown". */
export const VOLATILE = wordSet(`random rand randn uniform normal zipf randstr shuffle uuid uuidv4 uuidv7 uuid_string
  generate_uuid gen_random_uuid uuid_generate_v1 uuid_generate_v4 seq1 seq2 seq4 seq8 nextval currval
  monotonically_increasing_id clock_timestamp timeofday reservoir_quantile`);
