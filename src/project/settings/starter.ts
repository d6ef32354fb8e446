/** The file that `callisto init` writes. It is made from the JSON Schema, so the two say the same. */
import { readFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { z } from 'zod';

const WIDTH = 100;

const ENTRY = z.object({
  description: z.string(),
  default: z.unknown().optional(),
  enum: z.array(z.string().nullable()).optional(),
  examples: z.array(z.unknown()).optional(),
  get properties() {
    return z.record(z.string(), ENTRY).optional();
  },
});

type Entry = z.infer<typeof ENTRY>;

export const readJsonSchema = (): string =>
  readFileSync(new URL('../../../callisto.schema.json', import.meta.url), 'utf8');

const inline = (value: unknown): string => stringify(value, { collectionStyle: 'flow', lineWidth: 0 }).trim();

const comment = (text: string, indent: string): string[] =>
  (text.match(new RegExp(`\\S.{0,${WIDTH - indent.length - 3}}(?= |$)`, 'g')) ?? []).map(
    (line) => `${indent}# ${line}`,
  );

/** Lines that are added below `{}` or `[]` would be invalid YAML. Nothing at all means the same. */
const written = (value: unknown): string => ` ${inline(value)}`.replace(/^ (\{\}|\[\])$/, '');

function linesOf(key: string, entry: Entry, indent: string): string[] {
  const { description, examples = [], properties } = entry;
  const choices = entry.enum ? ` One of: ${entry.enum.filter(Boolean).join(', ')}.` : '';
  const above = [description + choices, ...examples.map((example) => `For example: ${inline(example)}`)];
  const inner = Object.entries(properties ?? {}).flatMap(([name, each]) => linesOf(name, each, `${indent}  `));
  return [
    ...above.flatMap((text) => comment(text, indent)),
    `${indent}${key}:${properties ? '' : written(entry.default)}`,
    ...inner,
  ];
}

/** Every setting at its default, with what it means. */
export function starterSettings(): string {
  const { description, properties = {} } = ENTRY.parse(JSON.parse(readJsonSchema()));
  const sections = Object.entries(properties).map(([key, entry]) => linesOf(key, entry, ''));
  return `${[comment(description, ''), ...sections].map((lines) => lines.join('\n')).join('\n\n')}\n`;
}
