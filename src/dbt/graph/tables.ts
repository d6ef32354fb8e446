import { DIALECT, type NamePart, relationKey, splitName } from '../../sql/index.js';
import { EPHEMERAL_PREFIX } from '../context/relation.js';
import type { CompileSettings } from '../inputs.js';
import { isEphemeral, type Node } from '../project/node.js';
import { buildsRelation, relationKeyOf } from './admit.js';
import type { Registry } from './registry.js';

export const TABLE_PREFIX = 'table.';

/** Text that `splitName` turns back into these parts. */
export function joinName(parts: readonly NamePart[]): string {
  return parts.map(({ text, quoted }) => (quoted ? `"${text.replaceAll('"', '""')}"` : text)).join('.');
}

/** Says which asset a relation's name means. */
export class Tables {
  private readonly byKey = new Map<string, Node[]>();
  private readonly byManifestKey = new Map<string, Node>();
  private readonly names = new Map<string, { key: string; id: string }>();

  constructor(
    private readonly registry: Registry,
    settings: CompileSettings,
  ) {
    for (const node of registry.nodes) {
      if (node.kind === 'test' || isEphemeral(node)) continue;
      const key = relationKeyOf(node);
      this.byKey.set(key, [...(this.byKey.get(key) ?? []), node]);
      const compiled = settings.manifest?.nodes[node.uniqueId]?.relation;
      if (compiled) this.byManifestKey.set(this.complete(compiled, node).key, node);
    }
  }

  /** The node that `reader` means by `name`, or else the id of a table that dbt does not know. */
  find(reader: Node, name: string, fromManifest = false): Node | string {
    const parents = this.registry.parentsOf(reader);
    if (name.startsWith(EPHEMERAL_PREFIX)) {
      const isIt = (node: Node) => isEphemeral(node) && EPHEMERAL_PREFIX + node.relation.identifier === name;
      const ephemeral = parents.find(isIt) ?? this.registry.nodes.find(isIt);
      if (ephemeral) return ephemeral;
    }
    const { key, id } = this.complete(name, reader);
    const candidates = this.byKey.get(key) ?? [];
    return (
      (fromManifest ? this.byManifestKey.get(key) : undefined) ??
      candidates.find((node) => parents.includes(node)) ??
      (candidates.includes(reader) && reader.kind !== 'source' ? reader : undefined) ??
      nearest(candidates.filter(buildsRelation), reader) ??
      nearest(candidates, reader) ??
      id
    );
  }

  /** The model, seed or snapshot that builds a source's table. */
  builderOf(source: Node): Node | undefined {
    return nearest((this.byKey.get(relationKeyOf(source)) ?? []).filter(buildsRelation), source);
  }

  /** A name without a database or schema is in the target of the reader's project. */
  private complete(name: string, { project }: Node): { key: string; id: string } {
    const asked = `${project.root.dir}\0${name}`;
    let known = this.names.get(asked);
    if (!known) {
      const { dialect, target } = project.settings;
      const written = splitName(name, dialect);
      const defaults = [target.database, target.schema].map((text) => ({
        text,
        quoted: DIALECT[dialect].adapter.quotesByDefault,
      }));
      const parts = [...defaults.slice(0, Math.max(0, 3 - written.length)), ...written];
      const relation = parts.map(({ text }) => text).join('.');
      this.names.set(asked, (known = { key: relationKey(parts, dialect), id: TABLE_PREFIX + relation.toLowerCase() }));
    }
    return known;
  }
}

function nearest(nodes: readonly Node[], reader: Node): Node | undefined {
  return nodes.find(({ project }) => project === reader.project) ?? nodes[0];
}
