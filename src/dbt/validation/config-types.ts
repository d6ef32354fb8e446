/** Holds a resource's merged config against its types, and finds where a bad value was written. */
import type { Location, Problem } from '../../estate/index.js';
import type { Layer } from '../project/config.js';
import { entriesOf, field, isData, lineOf, mapLeaves, type Data } from '../project/data.js';
import { displayNameOf, type Parsed } from '../project/node.js';
import type { DbtProject } from '../project/project.js';
import { CONFIGS } from './config.js';
import { RESOURCES } from './project-file.js';
import { check, mapping, record, sentenceOf, type Mismatch, type YamlSchema } from './schema.js';

export interface ConfigFaults {
  readonly own: readonly Problem[];
  /** Those of a setting in dbt_project.yml, which is one mistake however many resources it reaches. */
  readonly shared: readonly Problem[];
}

/** Merging would hide a weaker level's mistake in these. */
const MERGED = record({ grants: mapping, meta: mapping, quoting: mapping, column_types: mapping, contract: mapping });

/** A template with a branch prints its value for us, where dbt may keep the type. */
const unlessLiteral = (leaf: unknown) =>
  typeof leaf === 'string' && /^\s*([{[]|(True|False|None)\s*$)/.test(leaf) ? undefined : leaf;

const NONE: ConfigFaults = { own: [], shared: [] };

function lineOfSetting(level: unknown, key: string, written: string): number | undefined {
  for (const [name, value] of entriesOf(level)) {
    if (name.replace(/^\+/, '') === key && JSON.stringify(mapLeaves(value)) === written) return lineOf(level);
    const line = name.startsWith('+') ? undefined : lineOfSetting(value, key, written);
    if (line !== undefined) return line;
  }
  return undefined;
}

function inProjectFile({ root }: DbtProject, key: string, layers: readonly Layer[]): Location | undefined {
  const value = layers.map(({ values }) => field(values, key)).findLast((each) => each !== undefined);
  const line = RESOURCES.map((section) => lineOfSetting(root.settings[section], key, JSON.stringify(value))).find(
    Boolean,
  );
  return line === undefined ? undefined : { file: root.file, line };
}

export function typeFaults(
  project: DbtProject,
  schema: YamlSchema,
  config: Data,
  layers: readonly Layer[],
  { name, location }: { readonly name: string; readonly location: Location },
): ConfigFaults {
  const checked = (against: YamlSchema, values: Data) =>
    check(against, values).length === 0 ? [] : check(against, mapLeaves(values, unlessLiteral));
  const found = [...checked(schema, config), ...layers.flatMap(({ values }) => checked(MERGED, values))];
  // A var without a value has a stand-in, whose type says nothing.
  if (found.length === 0 || layers.some(({ problems }) => problems.length > 0)) return NONE;
  const fault = (mismatch: Mismatch, place: Location, prefix: string): Problem => ({
    ...place,
    severity: 'fault',
    code: 'invalid-config',
    message: `${prefix}: ${sentenceOf(mismatch, 'it')}`,
    fix: mismatch.fix,
  });
  const [own, shared]: [Problem[], Problem[]] = [[], []];
  for (const mismatch of found) {
    const place = inProjectFile(project, mismatch.path[0] ?? '', layers);
    if (place) shared.push(fault(mismatch, place, "In the project's config"));
    else own.push(fault(mismatch, location, `In the config of ${name}`));
  }
  return { own, shared };
}

export function configTypeFaults(node: Parsed): ConfigFaults {
  const { project, config, layers, properties, propertiesFile } = node;
  if (node.parseFailure || node.parseGuessed) return NONE;
  const isInYaml = propertiesFile !== undefined && isData(properties.config);
  const schema = CONFIGS[node.kind];
  const location =
    isInYaml && check(schema, properties.config).length > 0
      ? { file: propertiesFile, line: lineOf(properties.config) }
      : node.location;
  const subject = { name: displayNameOf(node), location };
  return typeFaults(project, schema, config, [...layers.before, ...layers.after], subject);
}
