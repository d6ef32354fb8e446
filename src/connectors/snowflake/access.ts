import type { Evidence } from '../../estate/index.js';
import type { Dataset, Observations, Reader } from '../../runtime/index.js';
import { outline } from '../statement/index.js';
import { Collector } from './collector.js';
import { type QueryColumnLink, linksOf } from './lineage.js';
import { columnNamed, resolveTable, tableNamed } from './names.js';
import { AD_HOC, ownerOfSchema, Readers } from './readers.js';
import { type Client, COLUMN_READ, QUERY_TEXT, WRITE } from './rows.js';

/** What one group of like queries read, and the table that they wrote. */
interface Access {
  readonly links: readonly QueryColumnLink[];
  readonly target?: Dataset;
  readonly evidence: Evidence;
}

function record(collector: Collector, reader: Reader, client: Client, { links, target, evidence }: Access): void {
  const { queries, last_used: at } = client;
  const tool = target && ownerOfSchema(target);
  const read = links.filter(({ from }) => from.key !== target?.key && !ownerOfSchema(from));
  // A tool's working table is not a consumer; the tool is.
  if (tool) return collector.use(reader.type === AD_HOC ? tool : reader, read, queries, at);
  if (!target || reader.type !== AD_HOC) collector.use(reader, read, queries, at);
  if (target) for (const link of read) collector.flow(link, target, { job: reader.name, evidence, at });
}

function observe<Row extends Client>(
  rows: readonly Row[],
  readers: Readers,
  accessesOf: (row: Row) => Access[],
): Observations {
  const collector = new Collector();
  for (const row of rows) {
    const reader = readers.of(row);
    if (reader) for (const access of accessesOf(row)) record(collector, reader, row, access);
  }
  return collector.observations;
}

const isWhole = (name: string | undefined): name is string => name !== undefined && !/^(-1|TRUNCATED)$/.test(name);
const columnIfWhole = (name: string | undefined): string | undefined => (isWhole(name) ? columnNamed(name) : undefined);
const linkFrom = (table: string | undefined, column?: string, to?: string): QueryColumnLink[] =>
  isWhole(table) ? [{ from: tableNamed(table), fromColumn: columnIfWhole(column), toColumn: columnIfWhole(to) }] : [];

/** Uses, from ACCESS_HISTORY counted by day, client and column. */
export function observeReads(rows: readonly unknown[], readers = new Readers()): Observations {
  return observe(COLUMN_READ.array().parse(rows), readers, (row) => [
    { links: linkFrom(row.object_name, row.column_name), evidence: 'observed' },
  ]);
}

const isRelation = ({ objectDomain = '' }: { objectDomain?: string }): boolean =>
  /table|view|stream/i.test(objectDomain);

/** Flows, from the rows of ACCESS_HISTORY that modify something. An unload to a stage is a use. */
export function observeWrites(rows: readonly unknown[], readers = new Readers()): Observations {
  return observe(WRITE.array().parse(rows), readers, (row) => {
    const accessed = row.direct_objects_accessed
      .filter(isRelation)
      .flatMap(({ objectName, columns }) =>
        columns.length > 0
          ? columns.flatMap(({ columnName }) => linkFrom(objectName, columnName))
          : linkFrom(objectName),
      );
    const writes = row.objects_modified.filter(isRelation).flatMap(({ objectName, columns }): Access[] => {
      const sources = columns.flatMap(({ columnName, directSources }) =>
        directSources.flatMap((source) => linkFrom(source.objectName, source.columnName, columnName)),
      );
      // What is read and feeds no column decides the rows.
      const filters = accessed.filter(
        ({ from, fromColumn }) =>
          !sources.some((source) => source.from.key === from.key && source.fromColumn === fromColumn),
      );
      return isWhole(objectName)
        ? [{ links: [...sources, ...filters], target: tableNamed(objectName), evidence: 'observed' }]
        : [];
    });
    return writes.length > 0 ? writes : [{ links: accessed, evidence: 'observed' }];
  });
}

/** Uses and flows from query text, for accounts without ACCESS_HISTORY. */
export function observeQueryText(rows: readonly unknown[], readers = new Readers()): Observations {
  return observe(QUERY_TEXT.array().parse(rows), readers, (row) => {
    const statement = outline(row.query_text, 'snowflake');
    const target = statement.target && resolveTable(statement.target, row);
    return [{ links: linksOf(statement, row).links, target, evidence: 'parsed' }];
  });
}
