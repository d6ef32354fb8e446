/** The rows that queries.ts asks for, under Snowflake's own column names in lower case. */
import { z } from 'zod';

const absent = <T extends z.ZodType>(schema: T) => schema.nullish().transform((value) => value ?? undefined);
const text = absent(z.string());
const number = absent(z.number());
const time = z.coerce.date().transform((date) => date.getTime());
const json = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value): unknown => (typeof value === 'string' ? JSON.parse(value) : (value ?? [])), schema);

/** QUERY_HISTORY. */
export const STATEMENT = z.object({
  query_id: z.string(),
  session_id: z.coerce.string(),
  query_text: z.string(),
  query_hash: text,
  database_name: text,
  schema_name: text,
  warehouse_name: text,
  warehouse_size: text,
  execution_status: z.string(),
  start_time: time,
  end_time: time,
  execution_time: number,
  bytes_scanned: number,
  bytes_written: number,
  rows_inserted: number,
  rows_updated: number,
  rows_deleted: number,
});
export type StatementRow = z.output<typeof STATEMENT>;

/** QUERY_ATTRIBUTION_HISTORY. */
export const CREDIT = z.object({ query_id: z.string(), credits_attributed_compute: number });

/** TABLE_QUERY_PRUNING_HISTORY. */
export const SCAN = z.object({
  interval_start_time: time,
  query_hash: text,
  warehouse_name: text,
  database_name: text,
  schema_name: text,
  table_name: text,
  num_queries: z.number(),
  rows_scanned: number,
});
export type ScanRow = z.output<typeof SCAN>;

const relation = { table_catalog: z.string(), table_schema: z.string(), table_name: z.string() };

/** COLUMNS, in order. */
export const COLUMN = z.object({ ...relation, column_name: text, data_type: text });

/** TABLES, with a row for each of its columns. */
export const TABLE_COLUMN = COLUMN.extend({ last_altered: time, row_count: number, bytes: number });

/** VIEWS. */
export const VIEW = z.object({ ...relation, view_definition: text });

/** OBJECT_DEPENDENCIES. */
export const DEPENDENCY = z.object({
  referencing_database: z.string(),
  referencing_schema: z.string(),
  referencing_object_name: z.string(),
  referenced_database: z.string(),
  referenced_schema: z.string(),
  referenced_object_name: z.string(),
});

/** One UTC day's queries from one client. `query_comment` is the comment that ends them. */
const CLIENT = z.object({
  user_name: text,
  role_name: text,
  warehouse_name: text,
  query_tag: text,
  query_comment: text,
  queries: z.number(),
  last_used: time,
});
export type Client = z.output<typeof CLIENT>;

/** ACCESS_HISTORY, for each column read. */
export const COLUMN_READ = CLIENT.extend({ object_name: z.string(), column_name: text });

/** An oversized record holds -1 in place of what was cut. */
const name = z.string().optional().catch(undefined);
const list = <T extends z.ZodType>(item: T) => z.array(item).catch([]);
const object = <T extends z.ZodType>(column: T) =>
  z.object({ objectDomain: name, objectName: name, columns: list(column) }).catch({ columns: [] });
const source = z.object({ objectName: name, columnName: name });

/** ACCESS_HISTORY, for each distinct write. */
export const WRITE = CLIENT.extend({
  direct_objects_accessed: json(list(object(z.object({ columnName: name })))),
  objects_modified: json(list(object(z.object({ columnName: name, directSources: list(source) })))),
});

/** QUERY_HISTORY, with one text for each hash. */
export const QUERY_TEXT = CLIENT.extend({ query_text: z.string(), database_name: text, schema_name: text });
