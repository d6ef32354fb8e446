/** Builders for rows of ACCOUNT_USAGE. Times are hours from the midnight that starts 10 March 2025, UTC. */
export const hour = (hours: number) => Date.UTC(2025, 2, 10) + Math.round(hours * 3_600_000);
export const at = (hours: number) => new Date(hour(hours));

export const dbt = (sql: string, model: string) =>
  `${sql}\n/* {"app": "dbt", "dbt_version": "1.10.0", "target_name": "prod", "node_id": "model.shop.${model}"} */`;

/** It takes 36 seconds. */
export function query(id: string, hours: number, type: string, text: string, rest: Record<string, unknown> = {}) {
  return {
    query_id: id,
    query_type: type,
    query_text: text,
    query_hash: `hash-${id}`,
    query_parameterized_hash: `shape-${id}`,
    query_tag: '',
    session_id: 1,
    user_name: 'JANE@PLANTED.EXAMPLE',
    role_name: 'ANALYST',
    database_name: 'DB',
    schema_name: 'CORE',
    warehouse_name: 'WH',
    execution_status: 'SUCCESS',
    start_time: at(hours),
    end_time: at(hours + 0.01),
    ...rest,
  };
}

export const table = (name: string, ...columns: string[]) => ({
  objectDomain: 'Table',
  objectName: name,
  columns: columns.map((columnName) => ({ columnName })),
});
