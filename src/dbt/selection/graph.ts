/** One project's nodes, with what dbt selects them by. */
import type { CachedTree } from '../cache/workspace.js';
import type { Listed } from '../consumers/reads.js';
import type { ProjectOutline } from '../outline.js';
import { dataOf, textOf, textsOf, type Data } from '../project/data.js';
import { foldersOf } from '../project/declare.js';
import { joinPath, pathIn } from '../project/find.js';
import type { Node } from '../project/node.js';
import type { DbtProject } from '../project/project.js';

export interface Selectable {
  readonly id: string;
  /** dbt's `resource_type`. */
  readonly kind: string;
  readonly package: string;
  readonly name: string;
  readonly sourceName?: string;
  readonly version?: string;
  readonly latestVersion?: string;
  readonly fqn: readonly string[];
  /** Its file, and the one that describes it, from its package's folder. */
  readonly file: string;
  readonly propertiesFile?: string;
  readonly tags: readonly string[];
  readonly config: Data;
  readonly parents: readonly string[];
}

export interface SelectionGraph {
  readonly rootPackage: string;
  readonly nodes: readonly Selectable[];
  /** Whether the project's own folder has this file or folder. */
  exists(path: string): boolean;
}

const DEFAULTS: Data = {
  enabled: true,
  on_schema_change: 'ignore',
  on_configuration_change: 'apply',
  contract: { enforced: false, alias_types: true },
  docs: { show: true },
};

function defaultsFor({ kind, code }: Node): Data {
  if (kind !== 'model') return kind === 'source' ? { enabled: true } : { ...DEFAULTS, materialized: kind };
  return { ...DEFAULTS, access: 'protected', materialized: code.kind === 'python' ? 'table' : 'view' };
}

function ofNode(node: Node, { registry }: ProjectOutline): Selectable {
  const { kind, member, name, sourceName, version, latestVersion, location, propertiesFile, config } = node;
  return {
    id: node.id,
    kind,
    package: member.name,
    name,
    sourceName,
    version,
    latestVersion,
    fqn: node.fqn,
    file: pathIn(member.dir, location.file),
    propertiesFile: propertiesFile && pathIn(member.dir, propertiesFile),
    tags: textsOf(config.tags),
    config: { ...defaultsFor(node), ...config },
    parents: registry.parentsOf(node).map(({ id }) => id),
  };
}

function ofConsumer(listed: Listed, paths: ReadonlyMap<string, string>): Selectable {
  const { id, name, location, reads } = listed.consumer;
  const text = (key: string) => textOf(listed.read(key)) ?? '';
  const config = dataOf(listed.read('config'));
  return {
    id,
    kind: text('resource_type'),
    package: text('package_name'),
    name,
    fqn: [text('package_name'), ...foldersOf(paths.get(location.file) ?? ''), name],
    file: text('original_file_path'),
    tags: [...textsOf(listed.read('tags')), ...textsOf(config.tags)],
    config,
    parents: reads.map(({ asset }) => asset),
  };
}

/** Tests and exposures are in it too, as `+` leads from them to models. */
export function selectionGraph(workspace: CachedTree, outline: ProjectOutline, project: DbtProject): SelectionGraph {
  const paths = new Map(project.members.flatMap(({ properties }) => properties.map(({ file, path }) => [file, path])));
  return {
    rootPackage: project.root.name,
    nodes: [
      ...outline.nodes.filter((node) => node.project === project).map((node) => ofNode(node, outline)),
      ...outline.inGraph(project).map((listed) => ofConsumer(listed, paths)),
    ],
    exists(path) {
      const inTree = joinPath(project.root.dir, path);
      return workspace.has(inTree) || workspace.under(inTree).length > 0;
    },
  };
}
