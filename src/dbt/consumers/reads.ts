import { type Consumer, type Location, type Problem, uniqueIdOf } from '../../estate/index.js';
import type { GraphEntry } from '../graph/graph-view.js';
import type { RefOrigin, Registry } from '../graph/registry.js';
import { literalCalls } from '../passes/literal-calls.js';
import { applyLayers, isEnabled, type ProjectConfig } from '../project/config.js';
import { dataOf, field, flagOf, mapLeaves, textsOf, type Data } from '../project/data.js';
import { foldersOf } from '../project/declare.js';
import { pathIn } from '../project/find.js';
import type { Node, Reference } from '../project/node.js';
import { type DbtProject, idIn } from '../project/project.js';
import { entriesIn, layerOf, type PropertyEntry } from '../project/properties.js';
import { typeFaults } from '../validation/config-types.js';
import { CONFIGS } from '../validation/config.js';
import type { ExpressionColumns } from './expressions.js';
import type { TestCall } from './test-id.js';

export type ColumnRead = Consumer['reads'][number];

/** What reading one project's consumers needs. */
export interface ProjectContext {
  readonly project: DbtProject;
  readonly config: ProjectConfig;
  readonly registry: Registry;
  readonly expressions: ExpressionColumns;
  /** For mistakes in YAML that belong to no one consumer. */
  readonly problems: Problem[];
}

/** A consumer, and how templates see it in `graph`. */
export interface Listed extends GraphEntry {
  readonly consumer: Consumer;
  /** For a generic test whose SQL alone can say what it reads. Until that is rendered, it may read any column. */
  readonly unrendered?: { readonly nodeId: string; readonly call: TestCall; readonly config: Data };
}

export function readOf(asset: string, columns: readonly string[] | undefined): ColumnRead {
  return columns ? { asset, columns } : { asset };
}

/** One read an asset. Not knowing the columns outweighs knowing some. */
export function mergeReads(reads: readonly ColumnRead[]): ColumnRead[] {
  const merged = new Map<string, readonly string[] | undefined>();
  for (const { asset, columns } of reads) {
    const before = merged.has(asset) ? merged.get(asset) : [];
    merged.set(asset, before && columns && [...new Set([...before, ...columns])]);
  }
  return [...merged].map(([asset, columns]) => readOf(asset, columns));
}

/** The references in YAML text such as `ref('orders')`. */
export function referencesIn(text: string): readonly Reference[] {
  return /\b(ref|source)\s*\(/.test(text) ? literalCalls(text, 'jinja').references : [];
}

/** The nodes that the references lead to. `problems` is told of those that lead nowhere. */
export function follow(
  registry: Registry,
  origin: RefOrigin,
  references: readonly Reference[],
  { file, line }: Location,
  problems: Problem[],
): Node[] {
  return references.flatMap((reference) => {
    problems.push(...registry.check(origin, { ...reference, line }, file));
    return registry.resolve(origin, reference) ?? [];
  });
}

function failsOnWarning({ root }: DbtProject, event: string): boolean {
  const flags = dataOf(root.settings.flags);
  const options = dataOf(flags.warn_error_options);
  const names = (...keys: string[]) => keys.flatMap((key) => textsOf(options[key]));
  if (names('warn', 'exclude', 'silence').includes(event)) return false;
  return flagOf(flags.warn_error) === true || names('error', 'include').some((it) => ['all', '*', event].includes(it));
}

/** dbt drops a test of something that is turned off or absent, with no more than a warning. */
export function isDropped(registry: Registry, origin: RefOrigin, references: readonly Reference[]): boolean {
  const isAbsent = (reference: Reference) =>
    !registry.resolve(origin, reference) &&
    registry.check(origin, { ...reference, line: 1 }, '').some(({ code }) => code === 'missing-ref') &&
    !failsOnWarning(origin.project, 'NodeNotFoundOrDisabled');
  return references.some((reference) => registry.isDisabled(origin, reference) || isAbsent(reference));
}

export interface ConfiguredEntry extends PropertyEntry, RefOrigin {
  readonly config: Data;
}

/** The enabled entries of a section of the property files. */
export function enabledEntries(context: ProjectContext, section: string): ConfiguredEntry[] {
  const entries = context.project.members.flatMap((member) => entriesIn(member, section, []));
  return configured(context, section, entries);
}

/** Those of `entries` that are enabled, each with its config. */
export function configured(
  { project, config, problems }: ProjectContext,
  section: string,
  entries: readonly PropertyEntry[],
): ConfiguredEntry[] {
  return entries
    .map((entry) => {
      const { member, data, location, name, path } = entry;
      const own = layerOf(data, member, location.file, ['meta', 'group', 'tags']);
      const inProjectFile = section === 'unit_tests' ? section : section.replace('_', '-');
      const layers = config.layersFor(member, inProjectFile, [member.name, ...foldersOf(path), name], [own]);
      const merged = applyLayers(layers);
      const faults = typeFaults(project, CONFIGS.other, merged, [...layers.before, ...layers.after], entry);
      problems.push(...faults.own, ...faults.shared);
      return { ...entry, project, config: merged };
    })
    .filter((entry) => isEnabled(entry.config));
}

const BLANK: Data = { description: '', meta: {}, tags: [] };

export function listed(section: string, { project, member }: RefOrigin, consumer: Consumer, own: () => Data): Listed {
  let attributes: Data | undefined;
  const read = (name: string): unknown => {
    switch (name) {
      case 'unique_id':
        return consumer.id;
      case 'name':
        return consumer.name;
      case 'resource_type':
        return consumer.id.slice(0, consumer.id.indexOf('.'));
      case 'package_name':
        return member.name;
      case 'path':
      case 'original_file_path':
        return pathIn(member.dir, consumer.location.file);
      case 'depends_on':
        return { nodes: consumer.reads.map(({ asset }) => uniqueIdOf(asset)), macros: [] };
      default:
        return mapLeaves(field((attributes ??= own()), name) ?? field(BLANK, name));
    }
  };
  return { section, id: consumer.id, project, consumer: { ...consumer, id: idIn(member, consumer.id) }, read };
}

export function listedEntry(section: string, entry: ConfiguredEntry, consumer: Consumer): Listed {
  return listed(section, entry, consumer, () => ({
    ...entry.data,
    config: { enabled: true, meta: {}, ...entry.config },
  }));
}
