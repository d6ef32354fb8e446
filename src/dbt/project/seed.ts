import { digestOf } from '../cache/digest.js';
import type { Derived } from '../cache/workspace.js';
import { readCsv } from './csv.js';
import { inferColumn, isNull, type CellType } from './seed-cells.js';

/** dbt inserts the values that it has read, except that on DuckDB it hands the warehouse the file. */
export type Loader = 'values' | 'file';

/** What a cell may be unfit for. `inferred` is the type that dbt gives its column. */
export type Misfit = 'number' | 'integer' | 'small' | 'date' | 'boolean' | 'inferred';

export interface Cell {
  readonly text: string;
  readonly line: number;
}

/** Digests as the cells load under the inferred type, and under one that `column_types` sets. */
interface Digests {
  readonly inferred: string;
  readonly configured: string;
}

export interface SeedColumn extends Digests {
  readonly name: string;
  readonly type: CellType;
  readonly isEmpty: boolean;
  readonly longest: number;
  /** The first cell of each kind. */
  readonly misfits: Partial<Record<Misfit, Cell>>;
}

export interface SeedFile {
  readonly rowCount: number;
  readonly unordered: Digests;
  readonly columns: readonly SeedColumn[];
}

const MAX_INT32 = 2 ** 31 - 1;
const MAX_QUOTED = 40;
const PLAIN_NUMBER = /^\s*[-+]?(\d[\d_]*(\.\d*)?|\.\d+)(e[-+]?\d+)?\s*$|^\s*[-+]?(nan|inf|infinity)\s*$/i;

/** Only what no warehouse could take. */
const MISFITS: Record<Exclude<Misfit, 'inferred'>, (cell: string) => boolean> = {
  number: (cell) => !PLAIN_NUMBER.test(cell),
  integer: (cell) => !/^\s*[-+]?\d+\s*$/.test(cell),
  small: (cell) => cell.length > 9 && Math.abs(Number(cell.replaceAll(',', '')) + 0.5) > MAX_INT32 + 1,
  date: (cell) =>
    /^\d{4}-(1[3-9]|[2-9]\d|\d\d-(3[2-9]|[4-9]\d))/.test(cell) ||
    !/\d|^\s*(-?infinity|epoch|now|today|tomorrow|yesterday)\s*$/i.test(cell),
  boolean: (cell) => !/^\s*(t|f|y|n|true|false|yes|no|on|off|[-\d.]+)\s*$/i.test(cell),
};

function invalid(line: number, reason: string): Derived<never> {
  const fix = 'Give every row one cell for each name in the header, and quote cells that hold the delimiter.';
  return {
    issue: { severity: 'fault', code: 'invalid-seed', line, message: `This is not valid CSV: ${reason}.`, fix },
  };
}

/** A column without a name is given letters, and a repeated name a number. */
function columnNames(header: readonly string[]): string[] {
  const names = new Set<string>();
  for (const [index, written] of header.entries()) {
    const name = written || String.fromCharCode(97 + (index % 26)).repeat(1 + Math.floor(index / 26));
    let distinct = name;
    for (let copy = 2; names.has(distinct); copy++) distinct = `${name}_${copy}`;
    names.add(distinct);
  }
  return [...names];
}

function readColumn(name: string, cells: readonly string[], lines: readonly number[], loader: Loader) {
  const { type, values } = inferColumn(cells);
  const written = cells.map((cell) => ((loader === 'file' ? cell === '' : isNull(cell)) ? null : cell));
  const inferred = loader === 'file' && type === 'text' ? written : values;
  const first = (isUnfit: (cell: string) => boolean): Cell | undefined => {
    const row = written.findIndex((cell) => cell !== null && isUnfit(cell));
    return row < 0 ? undefined : { text: cells[row]?.slice(0, MAX_QUOTED) ?? '', line: lines[row] ?? 1 };
  };
  // The warehouse does not know dbt's spellings of null and of numbers.
  const isNumber = type === 'integer' || type === 'decimal';
  const isForeign = (cell: string) => isNull(cell) || (isNumber && MISFITS.number(cell));
  const column: SeedColumn = {
    name,
    type,
    inferred: digestOf(type, inferred),
    configured: digestOf('text', written),
    isEmpty: values.every((value) => value === null),
    longest: written.reduce(
      (most, cell) => Math.max(most, cell && cell.length > most ? [...cell.trimEnd()].length : 0),
      0,
    ),
    misfits: {
      ...Object.fromEntries(Object.entries(MISFITS).map(([kind, isUnfit]) => [kind, first(isUnfit)])),
      inferred: loader === 'file' && type !== 'text' ? first(isForeign) : undefined,
    },
  };
  return { column, inferred, configured: written };
}

export function summariseSeed(text: string, delimiter: string, loader: Loader): Derived<SeedFile> {
  const { records, lines } = readCsv(text, delimiter);
  // After a blank first line, dbt takes the header for a row and makes up the names.
  const header = records[0]?.length ? records[0] : (records[1]?.map(() => '') ?? []);
  if (header.length === 0) return invalid(1, 'it has no header');
  // dbt pads a short row, and so makes a row of nulls of a blank line. DuckDB does so only under a single column.
  const skipsBlanks = loader === 'file' && header.length > 1;
  const kept = [...records.keys()].slice(1).filter((index) => !skipsBlanks || records[index]?.length);
  const [rows, rowLines] = [kept.map((index) => records[index] ?? []), kept.map((index) => lines[index] ?? 1)];
  const ragged = rows.findIndex(({ length }) => length > header.length || (skipsBlanks && length < header.length));
  if (ragged >= 0) return invalid(rowLines[ragged] ?? 1, 'a row does not fit the header');

  const names = columnNames(header);
  const read = names.map((name, index) =>
    readColumn(
      name,
      rows.map((row) => row[index] ?? ''),
      rowLines,
      loader,
    ),
  );
  const unordered = (form: keyof Digests) =>
    digestOf(names, rows.map((_, row) => JSON.stringify(read.map((column) => column[form][row]))).sort());
  return {
    value: {
      rowCount: rows.length,
      unordered: { inferred: unordered('inferred'), configured: unordered('configured') },
      columns: read.map(({ column }) => column),
    },
  };
}
