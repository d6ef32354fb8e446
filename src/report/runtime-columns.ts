import { plainText, type Text } from './text.js';

export interface RuntimeRow {
  readonly title: Text;
  readonly before: string;
  readonly after: string;
  readonly change: string;
}

export interface RuntimeBlock {
  readonly name: Text;
  /** What kind of figures these are. */
  readonly label: string;
  readonly rows: readonly RuntimeRow[];
  readonly lines: readonly Text[];
}

/** A block with its table as lines of aligned columns, for a terminal. */
export function aligned(block: RuntimeBlock): RuntimeBlock & { readonly table: readonly string[] } {
  const rows = block.rows.map((row) => ({ ...row, title: plainText(row.title) }));
  const width = (cell: 'title' | 'before' | 'after'): number => Math.max(...rows.map((row) => row[cell].length));
  const table = rows.map(
    ({ title, before, after, change }) =>
      `${title.padEnd(width('title'))}  ${before.padEnd(width('before'))} → ${after.padEnd(width('after'))}  ${change}`,
  );
  return { ...block, table };
}
