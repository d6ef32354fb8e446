import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { PROJECT_FILE } from '../dbt/project/find.js';
import { InputError, messageOf } from '../errors/input.js';
import { Project } from '../project/project.js';
import { SETTINGS_FILE, settingsFileIn } from '../project/settings/load.js';
import { readJsonSchema, starterSettings } from '../project/settings/starter.js';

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
