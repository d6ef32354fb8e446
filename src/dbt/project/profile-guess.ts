/** Tells a project's adapter where no profile does: by what it installs, and by its SQL. */
import { DIALECT, type DialectName, dialectOfAdapter, DIALECTS } from '../../sql/dialects/index.js';
import { isRequirementsFile, joinPath, pathIn, PROJECT_FILE } from './find.js';
import type { Surroundings } from './profile-outputs.js';

export const KNOWN_DIALECTS = DIALECTS.filter((name) => DIALECT[name].known);

/** Many other packages start with `dbt-`, so those that we have no dialect for are listed too. */
const ADAPTERS = `${KNOWN_DIALECTS.join(' ')} spark glue fabricspark alloydb timescaledb
  greenplum clickhouse sqlserver fabric synapse oracle teradata mysql mariadb tidb starrocks doris materialize risingwave
  singlestore exasol vertica dremio impala hive sqlite firebolt databend cratedb presto ibmdb2 yellowbrick maxcompute`;

const REQUIREMENT = new RegExp(
  String.raw`(?<![\w-])dbt[-_[](${ADAPTERS.split(/\s+/).join('|')})(?:[-_](?:community|adapter))?(?![\w-])`,
  'gi',
);

/** The adapters that install each of these, which a lock file then lists too. */
const INSTALLED_BY: Readonly<Record<string, string>> = {
  postgres: 'redshift alloydb timescaledb greenplum materialize risingwave cratedb',
  spark: 'databricks glue',
  fabric: 'synapse sqlserver',
};

function adaptersIn(text: string): string[] {
  const code = text.replace(/(^|\s)#.*/g, '');
  const names = [...new Set([...code.matchAll(REQUIREMENT)].map(([, name = '']) => name.toLowerCase()))];
  return names.filter((name) => !names.some((other) => INSTALLED_BY[name]?.split(' ').includes(other)));
}

const isWorkflow = (file: string): boolean => /^(\.github\/workflows\/[^/]+|\.gitlab-ci)\.ya?ml$/.test(file);

/** The adapters in the nearest files that name any, each with its file. Lock files are large, so they come later. */
export async function requiredAdapters(place: Surroundings): Promise<Map<string, string>> {
  const { workspace } = place;
  const files = workspace
    .under('.')
    .filter((file) => isRequirementsFile(file) || isWorkflow(file))
    .filter((file) => !place.isInstalled(file) && !place.isAnothers(file));
  const rank = (file: string) =>
    isWorkflow(file) ? Infinity : place.distanceTo(file) + (file.endsWith('.lock') ? 0.5 : 0);
  const ranks = files.map(rank);
  for (const next of [...new Set(ranks)].sort((a, b) => a - b)) {
    const group = files.filter((_, index) => ranks[index] === next);
    const outcomes = await workspace.derive('adapters', group, (text) => ({ value: adaptersIn(text) }));
    const found = [...outcomes].flatMap(([file, it]) =>
      'value' in it ? it.value.map((name) => [name, file] as const) : [],
    );
    if (found.length > 0) return new Map(found.reverse());
  }
  return new Map();
}

type Sign = readonly [pattern: RegExp, acceptedBy: string];

/** These are sought after strings, comments and Jinja are taken out. */
const SQL_SIGNS: readonly Sign[] = [
  [/`[\w .-]*`/, 'bigquery databricks'],
  [/`\w+-[\w-]+(\.|`\.)|\b(safe_cast|safe_divide|generate_date_array|format_date|parse_date|countif) ?\(/, 'bigquery'],
  [/\bas (int64|float64|bignumeric)\b|\b(timestamp|datetime)_(sub|diff|trunc) ?\(|\bsafe_offset\b/, 'bigquery'],
  [/\* ?except ?\((?! ?select\b)/, 'bigquery databricks'],
  [/::/, 'snowflake databricks postgres redshift duckdb'],
  [/\b(lateral flatten|object_construct|div0|try_to_date) ?\(|:: ?(number|timestamp_[lt]t?z)\b/, 'snowflake'],
  [/\biff ?\(|\btimestamp_ntz\b/, 'snowflake databricks'],
  [/\bqualify\b/, 'snowflake bigquery databricks redshift duckdb'],
  [/\b(dateadd|getdate|convert_timezone) ?\(/, 'snowflake redshift databricks'],
  [/\blateral view\b|\b(collect_list|collect_set|named_struct|get_json_object) ?\(/, 'databricks'],
  [/\bdistinct on ?\(|->> ?''/, 'postgres duckdb'],
  [/\bjsonb(\b|_)/, 'postgres'],
  [/\b(read_(csv|parquet|json)(_auto)?|strftime|strptime|list_(value|transform|filter)) ?\(/, 'duckdb'],
  [/\bunnest ?\(/, 'bigquery postgres duckdb trino athena'],
  [/\b(from_iso8601_\w+|date_parse|approx_distinct|json_format) ?\(/, 'trino athena'],
  [/\bdate_(add|diff) ?\( ?''/, 'trino athena duckdb redshift'],
  [/\bjson_extract_scalar ?\(/, 'trino athena bigquery'],
];

const CONFIG_SIGNS: readonly Sign[] = [
  [
    /\bpartition_by ?[=:] ?\{? ?['"]?(field|data_type)\b|\b(require_partition_filter|hours_to_expiration) ?[=:]/,
    'bigquery',
  ],
  [/[ (,+](dist|sort_type) ?[=:] ?['"\w]/, 'redshift'],
  [/\bfile_format ?[=:] ?['"]?(delta|parquet|hudi|iceberg)\b/, 'databricks trino'],
  [/\b(liquid_clustered_by|tblproperties|zorder) ?[=:]/, 'databricks'],
  [/\b(transient|snowflake_warehouse|automatic_clustering) ?[=:]/, 'snowflake'],
  [/\b(s3_data_naming|s3_data_dir) ?[=:]|\btable_type ?[=:] ?['"]?(iceberg|hive)\b/, 'athena'],
  [/\b(on_table_exists|view_security) ?[=:]/, 'trino'],
];

/** Each also matches to the end when it is not closed, which keeps the search linear. */
const NOT_SQL = /--.*|\/\*[^]*?(?:\*\/|$)|\{#[^]*?(?:#\}|$)|\{[{%][^]*?(?:[}%]\}|$)|'[^']*'?|"[^"]*"?/g;

/** For each sign in a file, the dialects that accept it. */
function signsIn(text: string, isSql: boolean): string[] {
  // It is written for several warehouses.
  if (isSql && text.includes('target.type')) return [];
  const flat = (code: string) => code.toLowerCase().replace(/\s+/g, ' ');
  const found = (signs: readonly Sign[], code: string) => signs.filter(([it]) => it.test(code)).map(([, by]) => by);
  if (!isSql) return found(CONFIG_SIGNS, flat(text.replace(/#.*/g, '')));
  const configs = (text.match(NOT_SQL) ?? []).filter((part) => /^\{\{-?\s*config\b/.test(part));
  const sql = text.replace(NOT_SQL, (part) => (part.startsWith("'") ? "''" : ' '));
  return [...found(SQL_SIGNS, flat(sql)), ...found(CONFIG_SIGNS, flat(configs.join()))];
}

const SAMPLE = 150;

/** Of `adapters`, the one that rejects the least of the project's SQL, or else the first. Undefined with no sign at all. */
export async function adapterBySql(place: Surroundings, adapters: readonly string[]): Promise<string | undefined> {
  const { workspace, dir } = place;
  const files = workspace
    .under(dir)
    .filter((file) => file.endsWith('.sql') && !/(^|\/)macros\/|^target\//.test(pathIn(dir, file)))
    .filter((file) => !place.isInstalled(file) && !place.isAnothers(file));
  // By content id, which spreads the sample, and keeps most of it from one commit to the next.
  const sample = files
    .map((file) => [workspace.contentId(file), file] as const)
    .sort(([a], [b]) => (a < b ? -1 : Number(a > b)))
    .slice(0, SAMPLE)
    .map(([, file]) => file);
  const outcomes = [
    ...(await workspace.derive('signs in SQL', sample, (text) => ({ value: signsIn(text, true) }))).values(),
    await workspace.deriveOne('signs in YAML', joinPath(dir, PROJECT_FILE), (text) => ({
      value: signsIn(text, false),
    })),
  ];
  const signs = outcomes.flatMap((it) => ('value' in it ? it.value.map((by) => by.split(' ')) : []));
  const rejected = (dialect: DialectName) => signs.filter((by) => !by.includes(dialect)).length;
  const counts = adapters.map((adapter) => rejected(dialectOfAdapter(adapter)));
  return signs.length > 0 ? adapters[counts.indexOf(Math.min(...counts))] : undefined;
}
