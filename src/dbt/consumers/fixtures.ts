/** The rows that a unit test gives or expects. */
import { posix } from 'node:path';
import type { Workspace } from '../cache/workspace.js';
import { readCsv } from '../project/csv.js';
import { entriesOf, listOf, textOf, type Data } from '../project/data.js';
import type { Member } from '../project/project.js';

export type Fixture =
  | { readonly kind: 'rows'; readonly columns: readonly string[] }
  | { readonly kind: 'sql'; readonly sql: string }
  /** No rows are written, so dbt takes those of the seed that the input names. */
  | { readonly kind: 'seed' }
  | { readonly kind: 'missing'; readonly name: string }
  | { readonly kind: 'unread' };

function fromText(format: unknown, text: string): Fixture {
  if (format === 'sql') return { kind: 'sql', sql: text };
  const [header = [], ...rows] = readCsv(text, ',').records;
  return { kind: 'rows', columns: rows.some((row) => row.length > 0) ? header : [] };
}

export async function readFixture(workspace: Workspace, member: Member, written: Data): Promise<Fixture> {
  const { rows = null, format = 'dict' } = written;
  const name = textOf(written.fixture);
  if (format === 'dict') {
    const columns = listOf(rows).flatMap((row) => entriesOf(row).map(([column]) => column));
    return rows === null && !name ? { kind: 'seed' } : { kind: 'rows', columns: [...new Set(columns)] };
  }
  if (!name) return fromText(format, textOf(rows) ?? '');
  const found = member.contents.fixtures.find(({ path }) => posix.parse(path).name === name);
  if (!found) return name.includes('{') ? { kind: 'unread' } : { kind: 'missing', name };
  const kind = format === 'sql' ? 'sql' : 'csv';
  const outcome = await workspace.deriveOne(`fixture-${kind}`, found.file, (text) => ({ value: fromText(kind, text) }));
  return 'value' in outcome ? outcome.value : { kind: 'unread' };
}
