import { type Assumed, assumeAlike, isGuessed } from '../../estate/index.js';
import { DIALECT, type NamePart, relationKey, splitName } from '../../sql/index.js';
import { EPHEMERAL_PREFIX, renderName } from '../context/relation.js';
import type { CompileSettings } from '../inputs.js';
import { isEphemeral, type Node } from '../project/node.js';
import { buildsRelation, relationKeyOf } from './admit.js';
import { assumedOf, assumedOfName } from './assumed.js';
import type { Registry } from './registry.js';

export const TABLE_PREFIX = 'table.';

/** Text that `splitName` turns back into these parts. */
export function joinName(parts: readonly NamePart[]): string {
  return parts.map(({ text, quoted }) => (quoted ? `"${text.replaceAll('"', '""')}"` : text)).join('.');
}

/** The node that a name means. */
export interface Match {
  readonly node: Node;
  /** It does so only if an assumed database or schema is right. */
  readonly isGuess?: boolean;
}

interface CompleteName {
  readonly key: string;
  readonly id: string;
  readonly written: readonly string[];
}

/** Equal names in two warehouses are two tables. */
const keyOf = (node: Node): string => `${node.project.settings.dialect} ${relationKeyOf(node)}`;

/** Says which asset a relation's name means. */
export class Tables {
  private readonly byKey = new Map<string, Node[]>();
  private readonly byManifestKey = new Map<string, Node>();
  /** The nodes whose relation is assumed, by the one that the manifest gives them. */
  private readonly observed = new Map<string, Node>();
  private readonly names = new Map<string, CompleteName>();

  constructor(
    private readonly registry: Registry,
    private readonly settings: CompileSettings,
  ) {
    for (const node of registry.nodes) {
      if (node.kind === 'test' || isEphemeral(node)) continue;
      const key = keyOf(node);
      if (!this.byKey.get(key)?.push(node)) this.byKey.set(key, [node]);
      const compiled = this.manifestKey(node);
      if (compiled === undefined) continue;
      this.byManifestKey.set(compiled, node);
      if (buildsRelation(node) && node.member.idSuffix === undefined && isGuessed(assumedOf(node)))
        this.observed.set(compiled, node);
    }
  }

  /** The node that `reader` means by `name`, or else the id of a table that dbt does not know. */
  find(reader: Node, name: string, fromManifest = false): Node | string {
    const match = this.match(reader, name, fromManifest);
    return typeof match === 'string' ? match : match.node;
  }

  match(reader: Node, name: string, fromManifest = false): Match | string {
    const builder = reader.kind === 'source' ? this.builderOf(reader) : undefined;
    const { key, id, written } = this.complete(name, reader);
    if (builder && keyOf(builder.node) === key) return builder;
    const parents = this.registry.parentsOf(reader);
    if (name.startsWith(EPHEMERAL_PREFIX)) {
      const isIt = (node: Node) => isEphemeral(node) && EPHEMERAL_PREFIX + node.relation.identifier === name;
      const node = parents.find(isIt) ?? nearest(this.registry.nodes.filter(isIt), reader);
      if (node) return { node };
    }
    const candidates = this.byKey.get(key) ?? [];
    // A `ref` may reach a project of another dialect, as when one of the two is assumed.
    const keyAs = ({ relation }: Node) =>
      this.complete(renderName(relation, reader.project.settings.dialect), reader).key;
    const compiled = fromManifest ? this.byManifestKey.get(key) : undefined;
    const node =
      // Each project that installs a package has its own copy of the manifest's node.
      (compiled && (parents.find(({ uniqueId }) => uniqueId === compiled.uniqueId) ?? compiled)) ??
      parents.find((parent) => candidates.includes(parent)) ??
      parents.find((parent) => parent.project !== reader.project && keyAs(parent) === key) ??
      (candidates.includes(reader) && reader.kind !== 'source' ? reader : undefined) ??
      this.observed.get(key);
    if (node) return { node };
    const other = nearest(candidates.filter(buildsRelation), reader) ?? nearest(candidates, reader);
    return other ? matchOf(reader, assumedOfName(reader, written), other) : id;
  }

  /** The model, seed or snapshot that builds a source's table. */
  builderOf(source: Node): Match | undefined {
    const at = (key: string) => nearest((this.byKey.get(key) ?? []).filter(buildsRelation), source);
    const node = at(keyOf(source));
    if (!node && !this.settings.manifest) return undefined;
    const assumed = assumedOf(source);
    const stated = isGuessed(assumed) ? this.manifestKey(source) : keyOf(source);
    const [observed, named] = stated === undefined ? [] : [this.observed.get(stated), at(stated)];
    if (named && !isGuessed(assumedOf(named))) return { node: named };
    return observed ? { node: observed } : node && matchOf(source, assumed, node);
  }

  private manifestKey(node: Node): string | undefined {
    const relation = this.settings.manifest?.nodes[node.uniqueId]?.relation;
    return relation ? this.complete(relation, node).key : undefined;
  }

  /** A name without a database or schema is in the target of the reader's project. */
  private complete(name: string, { project }: Node): CompleteName {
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
      known = {
        key: `${dialect} ${relationKey(parts, dialect)}`,
        id: TABLE_PREFIX + relation.toLowerCase(),
        written: written.map(({ text }) => text),
      };
      this.names.set(asked, known);
    }
    return known;
  }
}

const isFromProfile = ({ project }: Node): boolean => project.found.origins.database.kind === 'profile';

/** `assumed` is of the name that `reader` gives, which reads the same as the relation of `node`. */
function matchOf(reader: Node, assumed: Assumed | undefined, node: Node): Match {
  const { database, schema } = assumedOf(node) ?? {};
  // A schema that has nothing of the target's in it is the node's own, and the reader has just confirmed it.
  const own = { database, schema: schema === node.relation.schema?.toLowerCase() ? undefined : schema };
  // What both take from one target is the same whatever that is.
  if (reader.project === node.project) return { node, isGuess: !assumeAlike(assumed, own) };
  // Their profiles put both in one database, if not for certain in production's.
  const sharesDatabase =
    assumed?.database === database && (!database || (isFromProfile(reader) && isFromProfile(node)));
  return { node, isGuess: !sharesDatabase || assumed?.schema !== undefined || own.schema !== undefined };
}

function nearest(nodes: readonly Node[], reader: Node): Node | undefined {
  return nodes.find(({ project }) => project === reader.project) ?? nodes[0];
}
