import type { Location } from '../../estate/index.js';
import { splitOnce, type NodeFacts } from '../context/facts.js';
import { renderName } from '../context/relation.js';
import { dataOf, field, listOf, mapLeaves, recordsOf, textOf, type Data } from '../project/data.js';
import { pathIn } from '../project/find.js';
import type { Declared, PlacedReference, RelationName } from '../project/node.js';
import type { DbtProject } from '../project/project.js';

/** A node as far as the passes have got with it. */
export interface NodeView extends Declared {
  readonly id?: string;
  readonly config: Data;
  readonly relation: RelationName;
  readonly references?: readonly PlacedReference[];
}

const DEFAULT_MATERIALIZATION = { model: 'view', seed: 'seed', snapshot: 'snapshot', test: 'test', source: undefined };

const DEFAULT_CONFIG: Data = {
  enabled: true,
  tags: [],
  meta: {},
  'pre-hook': [],
  'post-hook': [],
  persist_docs: {},
  column_types: {},
  quoting: {},
  grants: {},
  contract: { enforced: false },
  on_schema_change: 'ignore',
  access: 'protected',
  ...Object.fromEntries(
    ['alias', 'schema', 'database', 'group', 'unique_key', 'full_refresh', 'incremental_strategy'].map((key) => [
      key,
      null,
    ]),
  ),
};

export function materializationOf({ kind, config }: Pick<NodeView, 'kind' | 'config'>): string {
  return textOf(config.materialized) ?? DEFAULT_MATERIALIZATION[kind] ?? '';
}

export const isMicrobatch = (node: Pick<NodeView, 'kind' | 'config'>): boolean =>
  materializationOf(node) === 'incremental' && node.config.incremental_strategy === 'microbatch';

const fullConfigs = new WeakMap<Data, Data>();

function fullConfig(node: NodeView): Data {
  let full = fullConfigs.get(node.config);
  if (!full)
    fullConfigs.set(node.config, (full = { ...DEFAULT_CONFIG, ...node.config, materialized: materializationOf(node) }));
  return full;
}

function columnsOf(node: NodeView): Data {
  const entries = recordsOf(mapLeaves(node.properties.columns)).map((column) => {
    const config = dataOf(column.config);
    const { description = '', data_type = null, quote = null, constraints = [] } = column;
    const [meta, tags] = [config.meta ?? column.meta ?? {}, config.tags ?? column.tags ?? []];
    const name = textOf(column.name) ?? '';
    return [
      name,
      { name, description, data_type, quote, constraints, meta, tags, config: { ...config, meta, tags } },
    ] as const;
  });
  return Object.fromEntries(entries);
}

/** One attribute of a node as dbt's manifest has it, for `model` and `graph`. */
export function attributeOf(node: NodeView, name: string, parents: () => readonly string[] = () => []): unknown {
  const { config, member, properties, references = [] } = node;
  switch (name) {
    case 'id':
      return node.id;
    case 'unique_id':
      return node.uniqueId;
    case 'name':
    case 'fqn':
    case 'path':
      return node[name];
    case 'resource_type':
      return node.kind;
    case 'package_name':
      return member.name;
    case 'source_name':
      return node.sourceName;
    case 'original_file_path':
      return pathIn(member.dir, node.location.file);
    case 'patch_path':
      return node.propertiesFile ? `${member.name}://${pathIn(member.dir, node.propertiesFile)}` : null;
    case 'database':
    case 'schema':
      return node.relation[name];
    case 'alias':
    case 'identifier':
      return node.relation.identifier;
    case 'relation_name':
      return renderName(node.relation, node.project.settings.dialect);
    case 'version':
    case 'latest_version': {
      const version = name === 'version' ? node.version : node.latestVersion;
      return version && /^\d+$/.test(version) ? Number(version) : (version ?? null);
    }
    case 'language':
      return node.code.kind === 'python' ? 'python' : 'sql';
    case 'config':
    case 'unrendered_config':
      return fullConfig(node);
    case 'tags':
      return [...new Set(listOf(config.tags))];
    case 'meta':
    case 'group':
    case 'access':
    case 'contract':
      return fullConfig(node)[name];
    case 'columns':
      return columnsOf(node);
    case 'description':
    case 'source_description':
    case 'loader':
      return properties[name] ?? '';
    case 'constraints':
      return mapLeaves(properties.constraints ?? []);
    case 'deprecation_date':
    case 'loaded_at_field':
    case 'freshness':
    case 'external':
      return mapLeaves(properties[name] ?? config[name] ?? null);
    case 'depends_on':
      return { nodes: parents(), macros: [] };
    case 'refs':
      return references.flatMap((it) =>
        it.kind === 'ref' ? [{ name: it.name, package: it.package ?? null, version: it.version ?? null }] : [],
      );
    case 'sources':
      return references.flatMap((it) => (it.kind === 'source' ? [[it.source, it.name]] : []));
    default:
      return undefined;
  }
}

export function placeOfMacro({ macros }: DbtProject, id: string): Location | undefined {
  const [packageName, name] = splitOnce(id, '.');
  const macro = macros.get(packageName)?.get(name);
  return macro && { file: macro.file, line: macro.line };
}

export function nodeFacts(node: NodeView, parents?: () => readonly string[]): NodeFacts {
  return {
    self: (name) => attributeOf(node, name, parents),
    config: (key) => (key === '' ? Object.keys(fullConfig(node)) : field(fullConfig(node), key)),
    own: () => node.relation,
    place: (id) => placeOfMacro(node.project, id),
  };
}
