/** Lenient readers for YAML and config, whose shape nobody has checked. */

export type Data = Readonly<Record<string, unknown>>;

/** The key under which a parsed YAML mapping holds its line. */
export const LINE = '\0';

/** `{ [WHOLE_FLOAT]: 1 }` is YAML's `1.0`, which JSON would turn into an integer. */
export const WHOLE_FLOAT = '\0float';

export function isData(value: unknown): value is Data {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(WHOLE_FLOAT in value);
}

export function wholeFloat(value: unknown): number | undefined {
  return typeof value === 'object' && value !== null && WHOLE_FLOAT in value ? Number(value[WHOLE_FLOAT]) : undefined;
}

const EMPTY: Data = {};

export function dataOf(value: unknown): Data {
  return isData(value) ? value : EMPTY;
}

/** For keys that users choose, which may be `constructor`. */
export function field(data: Data, key: string): unknown {
  return Object.hasOwn(data, key) ? data[key] : undefined;
}

export function entriesOf(value: unknown): [string, unknown][] {
  const entries: [string, unknown][] = [];
  if (isData(value)) for (const key of Object.keys(value)) if (key !== LINE) entries.push([key, value[key]]);
  return entries;
}

/** A list, a single value as a list of one, or nothing. */
export function listOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
}

export function recordsOf(value: unknown): Data[] {
  return listOf(value).filter(isData);
}

export function textOf(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  return typeof value === 'number' ? String(value) : wholeFloat(value)?.toFixed(1);
}

export function textsOf(value: unknown): string[] {
  return listOf(value).flatMap((item) => textOf(item) ?? []);
}

/** Also reads the `True` and `False` that Jinja prints. */
export function flagOf(value: unknown): boolean | undefined {
  if (typeof value === 'boolean') return value;
  const word = typeof value === 'string' ? value.trim().toLowerCase() : undefined;
  return word === 'true' ? true : word === 'false' ? false : undefined;
}

export function lineOf(value: unknown, fallback = 1): number {
  const line = dataOf(value)[LINE];
  return typeof line === 'number' ? line : fallback;
}

/** A copy without lines, so that it stays equal when only the layout moves. */
export function mapLeaves(value: unknown, change: (leaf: unknown) => unknown = (leaf) => leaf): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, change));
  if (!isData(value)) return change(value);
  // A loop, as this runs for every setting of every node. Assigning to `__proto__` would set no key.
  const copy: Record<string, unknown> = Object.hasOwn(value, '__proto__') ? { ['__proto__']: null } : {};
  for (const key of Object.keys(value)) if (key !== LINE) copy[key] = mapLeaves(value[key], change);
  return copy;
}
