import { CsvError, parse } from 'csv-parse/sync';
import { digestOf } from '../cache/digest.js';
import type { Outcome } from '../cache/workspace.js';

export interface SeedFile {
  readonly header: readonly string[];
  readonly rowCount: number;
  readonly unordered: string;
  readonly columns: readonly string[];
}

function invalid(line: number, message: string): Outcome<never> {
  const fix = 'Give every row one cell for each name in the header, and quote cells that hold the delimiter.';
  return { issue: { severity: 'fault', code: 'invalid-seed', line, message, fix } };
}

export function summariseSeed(text: string, delimiter: string): Outcome<SeedFile> {
  let records: string[][];
  try {
    // dbt pads a short row and rejects a long one.
    records = parse(text, { delimiter, relax_quotes: true, relax_column_count_less: true, skip_empty_lines: true });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const reason = error.code === 'CSV_QUOTE_NOT_CLOSED' ? 'a quote is not closed' : 'a row does not fit the header';
    return invalid(Number(error.lines) || 1, `This is not valid CSV: ${reason}.`);
  }
  const [header, ...rows] = records;
  if (!header) return invalid(1, 'This seed is empty: it has no header.');
  const sorted = rows.map((row) => JSON.stringify(header.map((_, index) => row[index] ?? ''))).sort();
  return {
    value: {
      header,
      rowCount: rows.length,
      unordered: digestOf(header, sorted),
      columns: header.map((_, index) => digestOf(rows.map((row) => row[index] ?? ''))),
    },
  };
}
