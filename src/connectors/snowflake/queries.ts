/** Every statement that Callisto sends. Each is a SELECT, and only numbers are put into them. */
import { DAY } from '../../runtime/durations.js';

export const DATABASE_ROLES = {
  GOVERNANCE_VIEWER: "runs, credits and readers; it can see every user's query text",
  USAGE_VIEWER: 'records read from each source',
  OBJECT_VIEWER: 'table sizes, schemas and views',
} as const;

export interface ViewQuery {
  readonly view: string;
  readonly roles: readonly (keyof typeof DATABASE_ROLES)[];
  readonly sql: string;
}

/** From `from`, and before `to`. */
export interface TimeRange {
  readonly from: number;
  readonly to: number;
}

const USAGE = 'snowflake.account_usage';
/** Snowflake's default limit on a statement. */
const LONGEST_STATEMENT = 2 * DAY;

const time = (ms: number): string => `to_timestamp_ltz(${Math.floor(ms)}, 3)`;
const within = (column: string, { from, to }: TimeRange): string =>
  `${column} >= ${time(from)} and ${column} < ${time(to)}`;
const around = ({ from, to }: TimeRange): TimeRange => ({ from: from - LONGEST_STATEMENT, to: to + LONGEST_STATEMENT });

/** Before 1.10, dbt's comment led the query and Snowflake stripped it; dbt's own names still show. */
const BY_DBT = `(contains(query_text, '"app": "dbt"') or contains(lower(query_text), '__dbt_tmp')
    or contains(lower(query_text), 'dbt_internal_'))`;

/** Whole sessions, so that no run is cut at the edge of a window. */
const builds = (span: TimeRange): string => `with candidates as (
  select query_id, cast(session_id as varchar) as session_id, query_text, query_hash, database_name, schema_name,
    warehouse_name, warehouse_size, execution_status, start_time, end_time, execution_time,
    bytes_scanned, bytes_written, rows_inserted, rows_updated, rows_deleted
  from ${USAGE}.query_history
  where ${within('start_time', around(span))}
    and (query_type like 'CREATE%AS_SELECT'
      or (query_type in ('CREATE_VIEW', 'CREATE_TABLE', 'MERGE', 'INSERT', 'DELETE', 'UNKNOWN') and ${BY_DBT}))
), builds as (
  select * from candidates where session_id in (select session_id from candidates where ${within('end_time', span)})
)`;

export const statements = (span: TimeRange): ViewQuery => ({
  view: 'QUERY_HISTORY',
  roles: ['GOVERNANCE_VIEWER'],
  sql: `${builds(span)} select * from builds order by session_id, start_time`,
});

export const credits = (span: TimeRange): ViewQuery => ({
  view: 'QUERY_ATTRIBUTION_HISTORY',
  roles: ['GOVERNANCE_VIEWER'],
  sql: `${builds(span)} select query_id, credits_attributed_compute from ${USAGE}.query_attribution_history
where ${within('start_time', around(span))} and query_id in (select query_id from builds)`,
});

export const scans = (span: TimeRange): ViewQuery => ({
  view: 'TABLE_QUERY_PRUNING_HISTORY',
  roles: ['USAGE_VIEWER', 'GOVERNANCE_VIEWER'],
  sql: `${builds(span)}
select interval_start_time, query_hash, warehouse_name, database_name, schema_name, table_name, num_queries, rows_scanned
from ${USAGE}.table_query_pruning_history
where ${within('interval_start_time', around(span))} and query_hash in (select query_hash from builds)`,
});

export const tables = (since: number): ViewQuery => ({
  view: 'TABLES and COLUMNS',
  roles: ['OBJECT_VIEWER'],
  sql: `select t.table_id, t.table_catalog, t.table_schema, t.table_name, t.last_altered, t.row_count, t.bytes,
  c.column_name, c.data_type
from ${USAGE}.tables t left join ${USAGE}.columns c on c.table_id = t.table_id and c.deleted is null
where t.deleted is null and t.table_type <> 'TEMPORARY TABLE' and t.last_altered >= ${time(since)}
order by t.last_altered, t.table_id, c.ordinal_position`,
});

export const VIEWS: ViewQuery = {
  view: 'VIEWS',
  roles: ['OBJECT_VIEWER'],
  sql: `select table_catalog, table_schema, table_name, view_definition from ${USAGE}.views
where deleted is null and not contains(lower(table_name), '__dbt_tmp')`,
};

const RELATIONS = `('TABLE', 'VIEW', 'MATERIALIZED VIEW', 'DYNAMIC TABLE', 'EXTERNAL TABLE')`;

export const DEPENDENCIES: ViewQuery = {
  view: 'OBJECT_DEPENDENCIES',
  roles: ['OBJECT_VIEWER'],
  sql: `select referencing_database, referencing_schema, referencing_object_name,
  referenced_database, referenced_schema, referenced_object_name
from ${USAGE}.object_dependencies
where upper(referencing_object_domain) in ${RELATIONS} and upper(referenced_object_domain) in ${RELATIONS}
  and referenced_database is not null and referenced_schema is not null
  and not contains(lower(referencing_object_name), '__dbt_tmp')`,
};

export const REFERENCED_COLUMNS: ViewQuery = {
  view: 'COLUMNS',
  roles: ['OBJECT_VIEWER'],
  sql: `select table_catalog, table_schema, table_name, column_name from ${USAGE}.columns
where deleted is null and (table_catalog, table_schema, table_name) in (
  select referenced_database, referenced_schema, referenced_object_name from ${USAGE}.object_dependencies)
order by table_id, ordinal_position`,
};

const LAST_COMMENT = `regexp_substr(right(query_text, 4000), '(--.*|/[*].*[*]/)[[:space:];]*$')`;
/** Fields that name a person or a single request. Without them, a document's queries fall into one group. */
const PER_REQUEST = `'"(email|user|user_?[iI]d|user_email|user-luid|history_slug|history_id|queryHash|request-id|trace_id)": ?("[^"]*"|[0-9]+)|/runs/[^"]*'`;
const CLIENT = 'user_name, role_name, warehouse_name, query_tag, query_comment';

const outsideQueries = (day: TimeRange): string => `with outside as (
  select query_id, query_type, query_text, query_parameterized_hash, database_name, schema_name, start_time,
    user_name, role_name, warehouse_name, regexp_replace(query_tag, ${PER_REQUEST}, '') as query_tag,
    regexp_replace(${LAST_COMMENT}, ${PER_REQUEST}, '') as query_comment
  from ${USAGE}.query_history
  where ${within('start_time', day)} and lower(execution_status) = 'success' and not ${BY_DBT}
)`;

const accesses = (day: TimeRange): string => `${outsideQueries(day)}, accesses as (
  select q.*, a.direct_objects_accessed, a.objects_modified
  from ${USAGE}.access_history a join outside q on q.query_id = a.query_id
  where ${within('a.query_start_time', around(day))}
)`;

const COUNTS = 'count(distinct query_id) as queries, max(start_time) as last_used';
const ACCESS_HISTORY = { view: 'ACCESS_HISTORY', roles: ['GOVERNANCE_VIEWER'] } as const;

export const anyAccess = (span: TimeRange): ViewQuery => ({
  ...ACCESS_HISTORY,
  sql: `select query_id from ${USAGE}.access_history where ${within('query_start_time', span)} limit 1`,
});

export const reads = (day: TimeRange): ViewQuery => ({
  ...ACCESS_HISTORY,
  sql: `${accesses(day)}
select ${CLIENT}, o.value:objectName::string as object_name, c.value:columnName::string as column_name, ${COUNTS}
from accesses,
  lateral flatten(input => direct_objects_accessed) o,
  lateral flatten(input => o.value:columns, outer => true) c
where coalesce(array_size(objects_modified), 0) = 0 and o.value:objectName::string is not null
  and (o.value:objectDomain::string ilike '%table%' or o.value:objectDomain::string ilike '%view%')
group by all`,
});

export const writes = (day: TimeRange): ViewQuery => ({
  ...ACCESS_HISTORY,
  sql: `${accesses(day)}, written as (
  select query_id, start_time, ${CLIENT},
    to_json(direct_objects_accessed) as direct_objects_accessed, to_json(objects_modified) as objects_modified
  from accesses a where array_size(a.objects_modified) > 0 and array_size(a.direct_objects_accessed) > 0
)
select ${CLIENT}, direct_objects_accessed, objects_modified, ${COUNTS} from written group by all`,
});

export const queryTexts = (day: TimeRange): ViewQuery => ({
  view: 'QUERY_HISTORY',
  roles: ['GOVERNANCE_VIEWER'],
  sql: `${outsideQueries(day)}
select ${CLIENT}, database_name, schema_name, any_value(query_text) as query_text, ${COUNTS}
from outside
where query_type like 'CREATE%AS_SELECT'
  or query_type in ('SELECT', 'UNLOAD', 'INSERT', 'MULTI_TABLE_INSERT', 'MERGE', 'UPDATE', 'DELETE')
group by ${CLIENT}, database_name, schema_name, coalesce(query_parameterized_hash, query_id)`,
});
