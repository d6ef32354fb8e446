/** What stops dbt from parsing a project, in the files that a pull request can edit. The rules are those of dbt 1.11. */
import { posix } from 'node:path';
import type { Problem } from '../../estate/index.js';
import type { CachedTree } from '../cache/workspace.js';
import { referencesIn } from '../consumers/reads.js';
import type { Registry } from '../graph/registry.js';
import { isEnabled } from '../project/config.js';
import { dataOf, lineOf, recordsOf, textOf } from '../project/data.js';
import { docBlockFaults } from '../project/doc-blocks.js';
import type { Parsed } from '../project/node.js';
import type { Member, DbtProject } from '../project/project.js';
import { entriesIn, namedItems, type PropertyEntry } from '../project/properties.js';
import { configTypeFaults } from './config-types.js';
import { PROJECT_SETTINGS } from './project-file.js';
import { SECTIONS } from './properties.js';
import { check, firstRepeated, sentenceOf, type Mismatch } from './schema.js';
import { YamlTemplates } from './templates.js';

type IsDescribed = (section: string, item: Pick<PropertyEntry, 'name' | 'data'>) => boolean;

/** Sections whose names must differ within a package. Nodes are checked as they are declared. */
const UNIQUE = ['macros', 'exposures', 'groups', 'unit_tests', 'semantic_models', 'metrics', 'saved_queries'];

const faultOf = (code: string, file: string, subject: string) => (mismatch: Mismatch) =>
  ({
    severity: 'fault',
    code,
    file,
    line: mismatch.line ?? 1,
    message: sentenceOf(mismatch, subject),
    fix: mismatch.fix,
  }) as const;

/** dbt only warns of an entry for something that it does not have, and leaves its descriptions alone. */
function describedIn({ macros }: DbtProject, nodes: readonly Parsed[]): IsDescribed {
  const enabled = nodes.filter(({ config }) => isEnabled(config));
  const names = new Set(enabled.map(({ kind, sourceName, name }) => `${kind}s.${sourceName ?? name}`));
  return (section, { name, data }) => {
    if (section === 'macros') return [...macros.values()].some((all) => all.has(name));
    if (section === 'groups' || section === 'unit_tests') return false;
    const isNode = ['models', 'seeds', 'snapshots', 'sources'].includes(section);
    return isNode ? names.has(`${section}.${name}`) : isEnabled(dataOf(data.config));
  };
}

function propertyFaults(member: Member, templates: YamlTemplates, isDescribed: IsDescribed): Problem[] {
  const problems: Problem[] = [];
  for (const { file, data } of member.properties) {
    for (const [section, schema] of Object.entries(SECTIONS)) {
      if (data[section] === null) {
        const [message, fix] = [`\`${section}\` is empty.`, 'Give it an item, or remove it.'];
        problems.push({ severity: 'fault', code: 'invalid-properties', file, line: lineOf(data), message, fix });
      }
      for (const item of namedItems(data, section, member, file, problems)) {
        const found = check(schema, item.data).map((one) => ({ ...one, path: [section, item.name, ...one.path] }));
        problems.push(...found.map(faultOf('invalid-properties', file, item.name)));
        templates.visit(item.data, file, isDescribed(section, item));
      }
    }
  }
  return problems;
}

function duplicates(member: Member, section: string, isDescribed: IsDescribed): Problem[] {
  const seen = new Set<string>();
  return entriesIn(member, section, []).flatMap(({ name, data, location }): Problem[] => {
    const key = `${section === 'unit_tests' ? textOf(data.model) : ''}.${name}`;
    const isOff = dataOf(data.config).enabled !== undefined && dataOf(data.config).enabled !== true;
    if (section === 'macros' && !isDescribed(section, { name, data })) return [];
    if (isOff || (!seen.has(key) && seen.add(key))) return [];
    const [message, fix] = [`Two items of \`${section}\` are named ${name}.`, 'Rename or remove one of them.'];
    return [{ ...location, severity: 'fault', code: 'duplicate-name', message, fix }];
  });
}

function duplicateFixtures({ contents: { fixtures } }: Member): Problem[] {
  const names = fixtures.map(({ path }) => posix.parse(path).name);
  const name = firstRepeated(names);
  const file = name && fixtures[names.lastIndexOf(name)]?.file;
  const [message, fix] = [`Two fixtures are named ${name}.`, 'Rename or remove one of them.'];
  return file ? [{ file, line: 1, severity: 'fault', code: 'duplicate-name', message, fix }] : [];
}

/** dbt counts the table that a foreign key names among a model's references. */
export function foreignKeyFaults(registry: Registry): Problem[] {
  return registry.nodes.flatMap((node) => {
    const { kind, properties, propertiesFile: file } = node;
    if (kind !== 'model' || file === undefined) return [];
    const constraints = [properties, ...recordsOf(properties.columns)].flatMap((each) => recordsOf(each.constraints));
    return constraints
      .filter(({ type }) => type === 'foreign_key')
      .flatMap((key) => referencesIn(textOf(key.to) ?? '').map((reference) => ({ ...reference, line: lineOf(key) })))
      .flatMap((reference) => registry.check(node, reference, file));
  });
}

export async function validateProject(
  workspace: CachedTree,
  project: DbtProject,
  nodes: readonly Parsed[],
): Promise<Problem[]> {
  const templates = new YamlTemplates(workspace, project.settings);
  const isDescribed = describedIn(project, nodes);
  const problems = project.members
    .filter(({ editable }) => editable)
    .flatMap((member) => {
      templates.visit(member.settings, member.file, false);
      return [
        ...check(PROJECT_SETTINGS, member.settings).map(faultOf('invalid-project', member.file, 'The project')),
        ...propertyFaults(member, templates, isDescribed),
        ...UNIQUE.flatMap((section) => duplicates(member, section, isDescribed)),
        ...duplicateFixtures(member),
      ];
    });
  // An enabled model, seed or snapshot answers for what is set on it alone.
  const config = nodes.flatMap((node) => {
    const { own, shared } = configTypeFaults(node);
    return isEnabled(node.config) && node.kind !== 'source' ? shared : [...own, ...shared];
  });
  return [
    ...problems,
    ...config,
    ...templates.problems,
    ...(await docBlockFaults(workspace, project, templates.docCalls)),
  ];
}
