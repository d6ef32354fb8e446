import { charge, checkSize, joinText, repeatText } from '../budget.js';
import { fail } from '../errors.js';
import { asMapping, codePoints, sliceText } from './collections.js';
import { chargeInt, expectInt, expectNumber, fixed, floatText, numeric, padExponent, truncate } from './numbers.js';
import { escapeCodePoint, replaceEach, repr, toText } from './text.js';
import { Float, HostObject, Tuple, typeName, type Value } from './value.js';

/** What `%` and `format()` both say about one field. */
interface Spec {
  readonly fill: string;
  readonly align: string;
  readonly sign: string;
  readonly alternate: boolean;
  readonly width: number;
  readonly grouping: string;
  readonly precision: number | undefined;
  readonly type: string;
}

const RADIXES = new Map(Object.entries({ d: 10, n: 10, b: 2, o: 8, x: 16, X: 16 }));

function pad(prefix: string, body: string, { fill, width }: Spec, align: string): string {
  const room = width - prefix.length - codePoints(body).length;
  const filler = (count: number) => repeatText(fill, count);
  if (align === '<') return prefix + body + filler(room);
  if (align === '=') return prefix + filler(room) + body;
  return align === '^'
    ? filler(Math.floor(room / 2)) + prefix + body + filler(Math.ceil(room / 2))
    : filler(room) + prefix + body;
}

function general(size: number, precision: number, { alternate, type }: Spec): string {
  const digits = Math.min(100, Math.max(1, precision));
  const scientific = size.toExponential(digits - 1);
  const exponent = Number(scientific.split('e')[1]);
  const plain = exponent >= -4 && exponent < (type ? digits : digits - 1);
  const text = plain ? fixed(size, digits - 1 - exponent) : padExponent(scientific);
  const trimmed = alternate ? text : text.replace(/(\.\d*?)0*(e|$)/, '$1$2').replace(/\.(e|$)/, '$1');
  return !type && /^\d+$/.test(trimmed) ? `${trimmed}.0` : trimmed;
}

function floatDigits(size: number, spec: Spec): string {
  const { precision = 6, type } = spec;
  checkSize(precision);
  if (!Number.isFinite(size) || (!type && spec.precision === undefined)) return floatText(size);
  if (type === '%') return `${floatDigits(size * 100, { ...spec, type: 'f' })}%`;
  if (type === 'f' || type === 'F') return fixed(size, precision);
  if (type === 'e' || type === 'E') return padExponent(size.toExponential(Math.min(100, precision)));
  return 'gGn'.includes(type) ? general(size, precision, spec) : fail(`Unknown format code '${type}' for a float`);
}

function formatNumber(number: number | bigint, isInt: boolean, spec: Spec): string {
  const radix = isInt ? RADIXES.get(spec.type || 'd') : undefined;
  const negative = number < 0 || Object.is(number, -0);
  const size = negative ? -number : number;
  let digits = radix
    ? chargeInt(BigInt(size))
        .toString(radix)
        .padStart(spec.precision ?? 0, '0')
    : floatDigits(Number(size), spec);
  if (spec.grouping) {
    digits = digits.replace(/^\d+/, (whole) =>
      [...whole].map((digit, at) => (at > 0 && (whole.length - at) % 3 === 0 ? spec.grouping : '') + digit).join(''),
    );
    charge(digits.length);
  }
  const prefix =
    (negative ? '-' : spec.sign.replace('-', '')) + (radix && radix !== 10 && spec.alternate ? `0${spec.type}` : '');
  return pad(prefix, /[A-Z]/.test(spec.type) ? digits.toUpperCase() : digits, spec, spec.align || '>');
}

function formatText(text: string, spec: Spec): string {
  const cut = spec.precision === undefined ? text : sliceText(text, 0, spec.precision);
  return pad('', cut, spec, spec.align || '<');
}

/** The `s`, `r` and `a` conversions. */
export function convert(value: Value, conversion: string): string {
  if (conversion === 's') return toText(value);
  return conversion === 'r' ? repr(value) : replaceEach(repr(value), /\P{ASCII}/gu, escapeCodePoint);
}

const FORMAT_SPEC = /^(?:([^])?([<>=^]))?([-+ ]?)(#?)(0?)(\d*)([,_]?)(?:\.(\d+))?([a-zA-Z%]?)$/u;

/** Python's `format(value, spec)`. */
export function formatValue(value: Value, text: string): string {
  if (text === '') return toText(value);
  if (value instanceof HostObject && value.format) return value.format(text);
  charge(20 + text.length);
  const [, fill, align, sign = '', alternate, zero, width, grouping = '', precision, type = ''] =
    FORMAT_SPEC.exec(text) ?? fail(`Invalid format '${text}'`);
  const number = numeric(value);
  const spec: Spec = {
    fill: fill ?? (zero || ' '),
    align: align ?? (zero && number !== undefined ? '=' : ''),
    sign,
    alternate: Boolean(alternate),
    width: Number(width),
    grouping,
    precision: precision === undefined ? undefined : Number(precision),
    type,
  };
  checkSize(spec.precision ?? 0);
  if (number !== undefined) return formatNumber(number, !(value instanceof Float), spec);
  if (typeof value === 'string' && (type === '' || type === 's')) return formatText(value, spec);
  return fail(`Cannot format a '${typeName(value)}' as '${text}'`);
}

function percentField(value: Value, spec: Spec): string {
  const { type } = spec;
  if ('sra'.includes(type))
    return formatText(convert(value, type), { ...spec, fill: ' ', align: spec.align === '<' ? '<' : '>' });
  if (type === 'c')
    return percentField(typeof value === 'string' ? value : String.fromCodePoint(expectInt(value)), {
      ...spec,
      type: 's',
    });
  if ('eEfFgG'.includes(type)) return formatNumber(expectNumber(value), false, spec);
  if (!'diuoxX'.includes(type)) fail(`Unsupported format character '${type}'`);
  const decimal = 'diu'.includes(type);
  const int = typeof value === 'bigint' ? value : decimal ? truncate(expectNumber(value)) : expectInt(value);
  return formatNumber(int, true, decimal ? { ...spec, type: 'd' } : spec);
}

const PERCENT_FIELD = /%(?:\(([^)]*)\))?([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?[hlL]?([^]?)/g;

/** `template % operand`. */
export function percentFormat(template: string, operand: Value): string {
  const values = operand instanceof Tuple ? operand.items : [operand];
  let used = 0;
  const next = () =>
    used < values.length ? (values[used++] ?? null) : fail('Not enough arguments for the format string');
  const named = (key: string) => {
    const value = (asMapping(operand) ?? fail('This format needs a mapping')).get(key);
    return value === undefined ? fail(`The format needs the key '${key}'`) : value;
  };
  const parts: string[] = [];
  let end = 0;
  for (const match of template.matchAll(PERCENT_FIELD)) {
    const [whole, key, flags = '', widthText, precisionText, type] = match;
    charge(20);
    parts.push(template.slice(end, match.index));
    end = match.index + whole.length;
    if (!type) fail('The format string ends in the middle of a field');
    if (whole === '%%') {
      parts.push('%');
      continue;
    }
    const width = widthText === '*' ? expectInt(next()) : Number(widthText);
    const precision =
      precisionText === '*'
        ? Math.max(0, expectInt(next()))
        : precisionText === undefined
          ? undefined
          : Number(precisionText);
    checkSize(precision ?? 0);
    const align = flags.includes('-') || width < 0 ? '<' : flags.includes('0') ? '=' : '>';
    const sign = flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';
    const layout = { fill: align === '=' ? '0' : ' ', align, width: Math.abs(width), grouping: '' };
    parts.push(
      percentField(key === undefined ? next() : named(key), {
        ...layout,
        sign,
        alternate: flags.includes('#'),
        precision,
        type,
      }),
    );
  }
  // Python takes anything with keys or indexes for a mapping, which need not be used.
  const mayGoUnused = Array.isArray(operand) || asMapping(operand) !== undefined || typeName(operand) === 'Undefined';
  if (used < values.length && !mayGoUnused) fail('Too many arguments for the format string');
  return joinText([...parts, template.slice(end)], '');
}
