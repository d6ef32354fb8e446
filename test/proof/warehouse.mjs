/** Builds generated projects on DuckDB. A result maps each model to `{ columns, rows }`, `FAILS` or `BLOCKED`. */
import { DuckDBInstance } from '@duckdb/node-api';
import { rowsOf } from './generate.mjs';
import { plainSql } from './render.mjs';

export const [FAILS, BLOCKED] = ['fails', 'blocked'];
const OFFLINE = { autoinstall_known_extensions: 'false', autoload_known_extensions: 'false', threads: '1' };

function tableSql(project, table, dataSet) {
  const rows = rowsOf(project, table, dataSet);
  const lists = table.columns.map(
    (name, index) => `unnest('[${rows.map((row) => row[index + 1] ?? 'NULL')}]'::bigint[]) as ${name}`,
  );
  return `select unnest('[${rows.map(([id]) => id)}]'::varchar[]) as id, ${lists}`;
}

const queriesOf = (project, dataSet) =>
  new Map([
    ...project.tables.map((table) => [table.name, tableSql(project, table, dataSet)]),
    ...project.models.map((model) => [model.name, plainSql(project, model)]),
  ]);
const parentsOf = (sql) => sql.match(/\b[mt]\d\w*/g) ?? [];

/** DuckDB's names ignore case. */
function tableOf(names, rows) {
  const columns = names.map((name) => name.toLowerCase());
  return { columns, rows: rows.map((row) => Object.fromEntries(names.map((name, i) => [columns[i], row[name]]))) };
}

async function read(connection, names, prefix = '') {
  const reader = await connection.runAndReadAll(
    `${prefix} select ${names.map((name) => `(select list(${name}) from ${name})`)}`,
  );
  const [lists] = reader.getRowsJson();
  return names.map((name, i) => [name, tableOf(reader.columnType(i).valueType.entryNames, lists[i] ?? [])]);
}

export class Warehouse {
  #built = [];

  static async open(base) {
    const instance = await DuckDBInstance.create(':memory:', OFFLINE);
    return Object.assign(new Warehouse(), { instance, base });
  }

  /** The base's tables, in a schema of their own for each data set. */
  async #build(dataSet) {
    const connection = await this.instance.connect();
    const queries = queriesOf(this.base, dataSet);
    const statements = [...queries].map(([name, sql]) => `create table ${name} as ${sql}\n`);
    await connection.run(`create schema d${dataSet}; use d${dataSet}; ${statements.join(';')}`);
    return { connection, queries, results: new Map(await read(connection, [...queries.keys()])) };
  }

  async #baseOn(dataSet) {
    return (this.#built[dataSet] ??= await this.#build(dataSet));
  }

  async before(dataSet) {
    return (await this.#baseOn(dataSet)).results;
  }

  /** Runs whatever has new SQL or stands after something that has, as CTEs that hide the base's tables. */
  async after(head, dataSet) {
    const { connection, queries: old, results: before } = await this.#baseOn(dataSet);
    const queries = queriesOf(head, dataSet);
    const results = new Map([...before].filter(([name]) => queries.has(name)));
    const stale = [];
    for (const [name, sql] of queries) {
      const parents = parentsOf(sql);
      if (parents.some((parent) => !queries.has(parent))) results.set(name, FAILS);
      else if (parents.some((parent) => typeof results.get(parent) === 'string')) results.set(name, BLOCKED);
      else if (sql !== old.get(name) || parents.some((parent) => stale.includes(parent))) stale.push(name);
    }
    const run = async (names) => {
      const prefix = `with ${names.map((name) => `${name} as materialized (${queries.get(name)}\n)`)}`;
      try {
        for (const [name, result] of await read(connection, names, prefix)) results.set(name, result);
        return true;
      } catch (error) {
        if (!error.message.includes('Binder Error')) throw error;
        return false;
      }
    };
    if (stale.length === 0 || (await run(stale))) return results;
    const sound = [];
    for (const name of stale) {
      if (parentsOf(queries.get(name)).some((parent) => typeof results.get(parent) === 'string'))
        results.set(name, BLOCKED);
      else if (await run([...sound, name])) sound.push(name);
      else results.set(name, FAILS);
    }
    return results;
  }

  close() {
    for (const { connection } of this.#built) connection.closeSync();
    this.instance.closeSync();
  }
}
