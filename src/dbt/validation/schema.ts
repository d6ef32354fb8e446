/** Checks of YAML against the shapes that dbt demands. Not zod, which would slow the start of every analysis. */
import { words } from '../../sql/index.js';
import { hasJinja } from '../context/values.js';
import { entriesOf, field, isData, LINE, lineOf, textOf, wholeFloat, type Data } from '../project/data.js';

export interface Mismatch {
  /** The keys, and the names of list items, that lead to the value. */
  readonly path: readonly string[];
  /** Follows the path in a sentence, as `has no name` does. */
  readonly complaint: string;
  readonly fix: string;
  /** Of the nearest mapping around the value. */
  readonly line?: number;
}

export interface YamlSchema {
  /** As in `a list`. */
  readonly expected: string;
  /** Whether the value is of this kind at all. */
  readonly fits: (value: unknown) => boolean;
  /** What is wrong within a value that fits. */
  readonly within?: (value: unknown) => readonly Mismatch[];
}

/** A further demand on a mapping whose fields are in order. */
export type Rule = (data: Data) => readonly [complaint: string, fix: string] | false | undefined;

const NONE: readonly Mismatch[] = [];
const MAX_SHOWN = 60;

export const isTemplate = (value: unknown): boolean => typeof value === 'string' && hasJinja(value);

function shown(value: unknown): string {
  if (value === null) return 'empty';
  if (Array.isArray(value)) return 'a list';
  if (isData(value)) return 'a mapping';
  if (typeof value !== 'string') return textOf(value) ?? JSON.stringify(value);
  return JSON.stringify(value.length > MAX_SHOWN ? `${value.slice(0, MAX_SHOWN)}…` : value);
}

/** A template may give anything, and so passes. */
export function check(schema: YamlSchema, value: unknown): readonly Mismatch[] {
  if (value === undefined) return NONE;
  if (schema.fits(value)) return schema.within?.(value) ?? NONE;
  if (isTemplate(value)) return NONE;
  return [{ path: [], complaint: `is ${shown(value)}, which dbt refuses`, fix: `Make it ${schema.expected}.` }];
}

const under = (step: string, found: readonly Mismatch[], line?: number): Mismatch[] =>
  found.map((one) => ({ ...one, path: [step, ...one.path], line: one.line ?? line }));

export const anything: YamlSchema = { expected: 'anything', fits: () => true };
export const text: YamlSchema = { expected: 'text', fits: (value) => typeof value === 'string' };
export const flag: YamlSchema = { expected: 'true or false', fits: (value) => typeof value === 'boolean' };
export const mapping: YamlSchema = { expected: 'a mapping', fits: isData };
export const number: YamlSchema = {
  expected: 'a number',
  fits: (value) => typeof value === 'number' || wholeFloat(value) !== undefined,
};
export const integer: YamlSchema = {
  expected: 'a whole number',
  fits: (value) => Number.isInteger(value) || wholeFloat(value) !== undefined,
};

export const matching = (pattern: RegExp, expected: string): YamlSchema => ({
  expected,
  fits: (value) => typeof value === 'string' && pattern.test(value),
});

export function oneOf(choices: string, anyCase = false): YamlSchema {
  const values = words(choices);
  return {
    expected: `one of ${values.join(', ')}`,
    fits: (value) => typeof value === 'string' && values.includes(anyCase ? value.toLowerCase() : value),
  };
}

export const optional = (schema: YamlSchema): YamlSchema => ({
  expected: schema.expected,
  fits: (value) => value === null || schema.fits(value),
  within: (value) => (value === null ? NONE : check(schema, value)),
});

/** The first that fits decides. */
export const either = (...schemas: YamlSchema[]): YamlSchema => ({
  expected: schemas.map(({ expected }) => expected).join(', or '),
  fits: (value) => schemas.some(({ fits }) => fits(value)),
  within: (value) => schemas.find(({ fits }) => fits(value))?.within?.(value) ?? NONE,
});

/** A mapping whose shape depends on its keys. */
export const chosen = (choose: (data: Data) => YamlSchema): YamlSchema => ({
  ...mapping,
  within: (value) => (isData(value) ? check(choose(value), value) : NONE),
});

export const list = (item: YamlSchema): YamlSchema => ({
  expected: 'a list',
  fits: Array.isArray,
  within: (value) =>
    (value as readonly unknown[]).flatMap((each) => {
      const found = check(item, each);
      return found.length === 0 ? NONE : under((isData(each) && textOf(each.name)) || '[]', found);
    }),
});

export const texts = list(text);
export const textOrTexts = either(text, texts);

interface Demands {
  readonly required?: string;
  /** Whether dbt refuses keys that it does not know. */
  readonly closed?: boolean;
  readonly rules?: readonly Rule[];
}

export function record(fields: Readonly<Record<string, YamlSchema>>, demands: Demands = {}): YamlSchema {
  const { closed = false, rules = [] } = demands;
  const required = demands.required ? words(demands.required) : [];
  const known = new Map(Object.entries(fields));
  const within = (value: unknown): readonly Mismatch[] => {
    const data = value as Data;
    const line = LINE in data ? lineOf(data) : undefined;
    const found: Mismatch[] = [];
    const own = (complaint: string, fix: string) => found.push({ path: [], complaint, fix, line });
    for (const [key, item] of entriesOf(data)) {
      const schema = known.get(key);
      if (schema) found.push(...under(key, check(schema, item), line));
      else if (closed) own(`has the key ${key}, which dbt refuses there`, 'Check its spelling and its indentation.');
    }
    for (const key of required) if (field(data, key) === undefined) own(`has no ${key}`, `Set ${key}.`);
    if (found.length > 0) return found;
    for (const rule of rules) {
      const broken = rule(data);
      if (broken) own(...broken);
    }
    return found;
  };
  return { ...mapping, within };
}

/** A mapping that holds these keys and no others. */
export const exactly = (
  fields: Readonly<Record<string, YamlSchema>>,
  required?: string,
  ...rules: Rule[]
): YamlSchema => record(fields, { required, closed: true, rules });

export function sentenceOf({ path, complaint }: Mismatch, subject: string): string {
  return `${path.length > 0 ? `\`${path.join('.').replaceAll('.[]', '[]')}\`` : subject} ${complaint}.`;
}

export function firstRepeated<T>(items: readonly T[]): T | undefined {
  const seen = new Set<T>();
  return items.find((item) => seen.has(item) || !seen.add(item));
}
