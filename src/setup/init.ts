import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { z } from 'zod';
import { PROJECT_FILE } from '../dbt/project/find.js';
import { InputError, messageOf } from '../errors/index.js';
import { Project } from '../project/project.js';
import { SETTINGS_FILE, settingsFileIn } from '../project/settings/load.js';
import path from 'node:path';

export interface InitRequest {
  readonly project?: string;
  /** Also write the JSON Schema, for editors. It replaces an earlier copy. */
  readonly schema?: boolean;
}

interface Initialised {
  /** The settings file. */
  readonly file: string;
  /** False when it was there already, and only the schema was written. */
  readonly created: boolean;
  readonly schemaFile?: string;
  /** The folders of the repository's dbt projects, from its root. */
  readonly projects: readonly string[];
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

const inline = (value: unknown): string => stringify(value, { collectionStyle: 'flow', lineWidth: 0 }).trim();

const comment = (text: string, indent: string): string[] =>
  (text.match(new RegExp(`\\S.{0,${WIDTH - indent.length - 3}}(?= |$)`, 'g')) ?? []).map(
    (line) => `${indent}# ${line}`,
  );

/** Lines that are added below `{}` or `[]` would be invalid YAML. Nothing at all means the same. */
const written = (value: unknown): string => ` ${inline(value)}`.replace(/^ (\{\}|\[\])$/, '');

function linesOf(key: string, property: SchemaProperty, indent: string): string[] {
  const { description, examples = [], properties } = property;
  const choices = property.enum ? ` One of: ${property.enum.filter(Boolean).join(', ')}.` : '';
  const above = [description + choices, ...examples.map((example) => `For example: ${inline(example)}`)];
  const inner = Object.entries(properties ?? {}).flatMap(([name, each]) => linesOf(name, each, `${indent}  `));
  return [
    ...above.flatMap((text) => comment(text, indent)),
    `${indent}${key}:${properties ? '' : written(property.default ?? {})}`,
    ...inner,
  ];
}

/** Every setting at its default, with what it means. It is made from the JSON Schema, so the two agree. */
function starterSettings(): string {
  const { description, properties = {} } = PROPERTY.parse(JSON.parse(readJsonSchema()));
  const sections = Object.entries(properties).map(([key, property]) => linesOf(key, property, ''));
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
export async function initSettings({ project, schema }: InitRequest): Promise<Initialised> {
  const opened = await Project.inFolder(undefined, { project });
  const { root, bare } = opened.repository;
  const projects = bare ? [] : await opened.dbtProjects(undefined, ['.']);
  if (projects.length === 0)
    throw new InputError(`${root} holds no ${PROJECT_FILE}. Run this in a checkout of your dbt repository.`);

  const existing = settingsFileIn(root);
  if (existing && !schema)
    throw new InputError(`${existing} exists, and was left as it is. Edit it, or move it away to start afresh.`);
  const file = existing ?? path.join(root, SETTINGS_FILE);
  if (!existing) create(file, `${schema ? `${SCHEMA_LINE}\n` : ''}${starterSettings()}`);
  if (!schema) return { file, created: true, projects };

  const schemaFile = path.join(root, SCHEMA_FILE);
  rmSync(schemaFile, { force: true });
  create(schemaFile, readJsonSchema());
  return { file, created: !existing, schemaFile, projects };
}
