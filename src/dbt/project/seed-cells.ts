/** How dbt reads a seed's cells: a column takes the first of these types that all of its cells fit. */

export type CellType = 'integer' | 'decimal' | 'date' | 'timestamp' | 'boolean' | 'text';

/** A cell's value, spelt one way. Undefined if it is not of the type. */
type Reader = (cell: string) => string | undefined;

export const isNull = (cell: string): boolean => /^(null)?$/i.test(cell.trim());

const AROUND_NUMBER = /^[؋$ƒ៛¥₡₱£€¢﷼₪₩₭₮₦฿₤₫]+|[؋$ƒ៛¥₡₱£€¢﷼₪₩₭₮₦฿₤₫]+$/g;
const DECIMAL = /^([-+]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([-+]?\d{1,4}))?$/i;
const MAX_NUMBER_LENGTH = 400;

/** Its digits and a power of ten: `$1,500.0` is `15e2`. */
const readNumber: Reader = (cell) => {
  if (cell.length > MAX_NUMBER_LENGTH) return undefined;
  const bare = cell.trim().replace(/^%+|%+$/g, '');
  const isNegative = bare.startsWith('-');
  const rest = bare.slice(Number(isNegative)).replace(AROUND_NUMBER, '').replace(/[,_]/g, '').trim();
  const [, sign, whole, fraction = '', power = '0'] = DECIMAL.exec(rest) ?? [];
  if (whole === undefined) return /^[-+]?(nan|inf|infinity)$/i.test(rest) ? bare.toLowerCase() : undefined;
  const digits = (whole + fraction).replace(/^0+/, '');
  const significant = digits.replace(/0+$/, '');
  const exponent = Number(power) - fraction.length + digits.length - significant.length;
  return significant ? `${isNegative !== (sign === '-') ? '-' : ''}${significant}e${exponent}` : '0';
};

const readDate: Reader = (cell) => {
  const [year, month = 0, day = 0] = /^(\d{4})-(\d\d?)-(\d\d?)$/.exec(cell.trim())?.slice(1).map(Number) ?? [];
  const isReal = year && month <= 12 && new Date(Date.UTC(year, month - 1, day)).getUTCMonth() === month - 1;
  return isReal ? `${year}-${month}-${day}` : undefined;
};

const readSpacedTime: Reader = (cell) => {
  const [, date = '', ...time] = /^(\S+) +([01]?\d|2[0-3]):([0-5]?\d):([0-5]?\d)$/.exec(cell.trim()) ?? [];
  return readDate(date) && `${readDate(date)} ${time.map(Number).join(':')}`;
};

const readIsoTime: Reader = (cell) =>
  /^\d{4}-?\d\d-?\d\dT\d\d(:?\d\d){0,2}([.,]\d+)?(Z|[-+]\d\d(:?\d\d)?)?$/.test(cell.trim()) ? cell.trim() : undefined;

const readBoolean: Reader = (cell) => /^\s*(true|false)\s*$/i.exec(cell)?.[1]?.toLowerCase();

const READERS: readonly (readonly [CellType, Reader])[] = [
  ['decimal', readNumber],
  ['date', readDate],
  ['timestamp', readSpacedTime],
  ['timestamp', readIsoTime],
  ['boolean', readBoolean],
];

/** A column of nulls alone is an integer. */
export function inferColumn(cells: readonly string[]): { readonly type: CellType; readonly values: (string | null)[] } {
  for (const [type, read] of READERS) {
    const values: (string | null)[] = [];
    const fits = cells.every((cell) => {
      const value = isNull(cell) ? null : read(cell);
      return value !== undefined && values.push(value);
    });
    const isWhole = type === 'decimal' && !values.some((value) => value?.includes('e-'));
    if (fits) return { type: isWhole ? 'integer' : type, values };
  }
  return { type: 'text', values: cells.map((cell) => (isNull(cell) ? null : cell)) };
}
