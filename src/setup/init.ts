import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import { z } from 'zod';
import { PROJECT_FILE } from '../dbt/project/find.js';
import { InputError, messageOf } from '../errors/index.js';
import type { ProjectTarget, TargetPart } from '../estate/index.js';
import { Project } from '../project/project.js';
import { SETTINGS_FILE, settingsFileIn } from '../project/settings/load.js';
import { oneLine } from '../report/text.js';

export interface InitRequest {
  /** Also write the JSON Schema, for editors. It replaces an earlier copy. */
  readonly schema?: boolean;
}

type Found = Readonly<Record<string, ProjectTarget>>;

interface Initialised {
  /** The settings file. */
  readonly file: string;
  /** False when it was there already, and only the schema was written. */
  readonly created: boolean;
  readonly schemaFile?: string;
  /** The folders of the repository's dbt projects, from its root. */
  readonly projects: readonly string[];
  /** What was written of each, by its folder. */
  readonly found: Found;
}

const SCHEMA_FILE = '.callisto.schema.json';
/** What editors look for. */
export const SCHEMA_LINE = `# yaml-language-server: $schema=${SCHEMA_FILE}`;

const WIDTH = 100;

const PROPERTY = z.object({
  description: z.string(),
  default: z.unknown().optional(),
  enum: z.array(z.string().nullable()).optional(),
  examples: z.array(z.unknown()).optional(),
  get properties() {
    return z.record(z.string(), PROPERTY).optional();
  },
});

type SchemaProperty = z.infer<typeof PROPERTY>;

export const readJsonSchema = (): string =>
  readFileSync(new URL('../../callisto.schema.json', import.meta.url), 'utf8');

const inline = (value: unknown): string =>
  stringify(value, { collectionStyle: 'flow', lineWidth: 0, blockQuote: false }).trim();

const comment = (text: string, indent: string): string[] =>
  (text.match(new RegExp(`\\S.{0,${WIDTH - indent.length - 3}}(?= |$)`, 'g')) ?? []).map(
    (line) => `${indent}# ${line}`,
  );

/** Lines that are added below `{}` or `[]` would be invalid YAML. Nothing at all means the same. */
const written = (value: unknown): string => ` ${inline(value)}`.replace(/^ (\{\}|\[\])$/, '');

/** The lines that stand for a setting, by its dotted path. */
type Filled = ReadonlyMap<string, readonly string[]>;

function linesOf(path: readonly string[], property: SchemaProperty, filled: Filled): string[] {
  const { description, examples = [], properties } = property;
  const indent = '  '.repeat(path.length - 1);
  const choices = property.enum ? ` One of: ${property.enum.filter(Boolean).join(', ')}.` : '';
  const above = [description + choices, ...examples.map((example) => `For example: ${inline(example)}`)];
  const own = filled.get(path.join('.')) ?? [`${path.at(-1)}:${written(property.default ?? {})}`];
  return [
    ...above.flatMap((text) => comment(text, indent)),
    ...own.map((line) => indent + line),
    ...Object.entries(properties ?? {}).flatMap(([name, each]) => linesOf([...path, name], each, filled)),
  ];
}

/** A guess is commented out: once it is stated, verdicts would rest on it. */
function partLine({ dialect, target, assumed, origins }: ProjectTarget, part: TargetPart): string {
  const line = `${part}: ${inline(part === 'dialect' ? dialect : target[part])}`;
  const file = oneLine(origins[part].file ?? '');
  if (assumed.includes(part)) return `# ${line} # Only assumed. Correct it, then uncomment it.`;
  return `${line} # Read from ${file}. Remove this line to follow that file.`;
}

/** Several projects each get an entry. `.` keeps those that are added later. */
function filledWith(found: Found, folders: number): Filled {
  const [only] = Object.values(found);
  const parts = ['name', 'database', 'schema'] as const;
  if (only && folders === 1)
    return new Map([
      ['dialect', [partLine(only, 'dialect')]],
      ...parts.map((part): [string, string[]] => [`target.${part}`, [partLine(only, part)]]),
    ]);
  const entries = Object.entries(found).flatMap(([dir, each]) => [
    `  - dir: ${inline(dir)}`,
    `    ${partLine(each, 'dialect')}`,
    '    target:',
    ...parts.map((part) => `      ${partLine(each, part)}`),
  ]);
  return new Map([['projects', ['projects:', '  - . # Every project, those added later too.', ...entries]]]);
}

/** Every setting with what it means, as found or at its default. It is made from the JSON Schema, so the two agree. */
function starterSettings(found: Found, folders: number): string {
  const { description, properties = {} } = PROPERTY.parse(JSON.parse(readJsonSchema()));
  const filled = filledWith(found, folders);
  const sections = Object.entries(properties).map(([key, property]) => linesOf([key], property, filled));
  return `${[comment(description, ''), ...sections].map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

/** Never through a link, which a repository could point at any file. */
function create(file: string, text: string): void {
  try {
    writeFileSync(file, text, { flag: 'wx' });
  } catch (error) {
    throw new InputError(`Cannot write ${file} (${messageOf(error)}).`);
  }
}

/** Writes the settings at the repository's root, the only place where the App reads them. It replaces none. */
export async function initSettings(opened: Project, { schema }: InitRequest): Promise<Initialised> {
  const { root, bare } = opened.repository;
  const projects = bare ? [] : await opened.dbtProjects(undefined, ['.']);
  if (projects.length === 0)
    throw new InputError(`${root} holds no ${PROJECT_FILE}. Run this in a checkout of your dbt repository.`);

  const existing = settingsFileIn(root);
  if (existing && !schema)
    throw new InputError(`${existing} exists, and was left as it is. Edit it, or move it away to start afresh.`);
  const file = existing ?? path.join(root, SETTINGS_FILE);
  const found = existing ? {} : await (await Project.inFolder(opened.host, { project: root })).targets();
  if (!existing) create(file, `${schema ? `${SCHEMA_LINE}\n` : ''}${starterSettings(found, projects.length)}`);
  if (!schema) return { file, created: true, projects, found };

  const schemaFile = path.join(root, SCHEMA_FILE);
  rmSync(schemaFile, { force: true });
  create(schemaFile, readJsonSchema());
  return { file, created: !existing, schemaFile, projects, found };
}
