import type { Asset } from '../../estate/index.js';
import { ADAPTER_NAMES, displayName, type Table } from '../../sql/index.js';
import { digestOf } from '../cache/digest.js';
import type { Tracer } from '../cache/memo.js';
import { splitOnce, type FoundRelation, type KnownColumns, type NodeFacts, type RunFacts } from '../context/facts.js';
import { GraphView, type GraphEntry } from '../graph/graph-view.js';
import type { Registry } from '../graph/registry.js';
import type { Tables } from '../graph/tables.js';
import { isMicrobatch, materializationOf, nodeFacts } from '../passes/node-facts.js';
import { sameCode } from '../passes/run.js';
import { textOf } from '../project/data.js';
import { isEphemeral, type Node, type Reference } from '../project/node.js';
import type { DbtProject } from '../project/project.js';
import { catalogColumns, declaredColumns, isClosed, namedKeys, openShape } from './declared-columns.js';

const UNKNOWN = openShape();

function found(node: Node): FoundRelation {
  const type = isEphemeral(node) ? 'cte' : materializationOf(node) === 'view' ? 'view' : 'table';
  return { id: node.id, name: node.relation, type };
}

/** Digest of all that the warehouse tells of an asset. */
export const offerOf = ({ shape, columns }: Asset): string =>
  digestOf(
    shape,
    columns.map(({ name, type }) => [name, type]),
  );

/** Stands in for the warehouse: it answers from the assets that have been built so far. */
export class Warehouse {
  private readonly built = new Map<string, { readonly asset: Asset; readonly offer: string }>();
  private readonly columns = new Map<Node, KnownColumns>();
  private readonly guesses = new Map<Node, Set<string>>();
  private readonly graphs = new Map<DbtProject, GraphView>();

  constructor(
    readonly registry: Registry,
    readonly tables: Tables,
    private readonly graphEntries: (project: DbtProject) => readonly GraphEntry[],
    private readonly tracer: Tracer,
  ) {
    tracer.define('columns', { isOrdered: true, answer: (id) => this.built.get(id)?.offer ?? '' });
  }

  add(asset: Asset, offer: string): void {
    this.built.set(asset.id, { asset, offer });
  }

  /** Undefined until it is built. Whatever else is read of it must be in `offerOf`. */
  assetOf({ id }: Pick<Node, 'id'>): Pick<Asset, 'id' | 'name' | 'shape' | 'columns'> | undefined {
    this.tracer.note('columns', id);
    return this.built.get(id)?.asset;
  }

  findTable(reader: Node, name: string, fromManifest = false): Table {
    const match = this.tables.match(reader, name, fromManifest);
    if (typeof match === 'string') return { id: match, shape: UNKNOWN };
    const { node, isGuess } = match;
    const shape = this.assetOf(node)?.shape ?? UNKNOWN;
    if (!isGuess) return { id: node.id, shape };
    this.guesses.set(reader, (this.guesses.get(reader) ?? new Set<string>()).add(node.id));
    // It may be another table, with other columns.
    return {
      id: node.id,
      shape: [
        ...shape.map((it) => (typeof it === 'string' ? it : { ...it, absent: [] })),
        ...(isClosed(shape) ? UNKNOWN : []),
      ],
    };
  }

  /** The ids of the assets that `reader` has so far been taken to name only on an assumed database or schema. */
  guessesOf(reader: Node): ReadonlySet<string> | undefined {
    return this.guesses.get(reader);
  }

  /** `own` is the node's full-refresh build, which the incremental branch sees as `this`. */
  factsFor(reader: Node, own?: Asset): NodeFacts & RunFacts {
    const { registry, tables } = this;
    const parents = registry.parentsOf(reader);
    return {
      ...nodeFacts(reader, () => parents.map(({ uniqueId }) => uniqueId)),
      reference(json) {
        const target = registry.resolve(reader, JSON.parse(json) as Reference);
        if (!target) return undefined;
        const isParent = parents.includes(target) || reader.parseFailure !== undefined;
        const eventTime = isMicrobatch(reader) ? textOf(target.config.event_time) : undefined;
        return { ...found(target), isParent, ...(eventTime && { eventTime }) };
      },
      relation(name) {
        const node = tables.find(reader, name);
        return typeof node === 'string' ? undefined : found(node);
      },
      columns: (name) => {
        const node = tables.find(reader, name);
        if (typeof node === 'string') return { id: node, columns: [], complete: false };
        return node === reader && own ? knownColumns(node, own) : this.columnsOf(node);
      },
      graph: (path) => {
        this.tracer.note('graph');
        return this.tracer.unheard(() => this.graphOf(reader.project).answer(path));
      },
      compiled: () => compiledEntry(reader),
    };
  }

  private columnsOf(node: Node): KnownColumns {
    const asset = this.assetOf(node);
    if (!asset) return { id: node.id, columns: [], complete: false };
    let known = this.columns.get(node);
    if (!known) this.columns.set(node, (known = knownColumns(node, asset)));
    return known;
  }

  private graphOf(project: DbtProject): GraphView {
    let graph = this.graphs.get(project);
    if (!graph) this.graphs.set(project, (graph = new GraphView(project, this.registry, this.graphEntries(project))));
    return graph;
  }
}

/** From the inferred columns if they are all known, else from the catalog, else from YAML. */
function knownColumns(node: Node, { shape, columns }: Pick<Asset, 'shape' | 'columns'>): KnownColumns {
  // The warehouse has no such table, and says so with an empty list.
  if (isEphemeral(node)) return { id: node.id, columns: [], complete: true };
  const { dialect } = node.project.settings;
  const [catalog, declared] = [catalogColumns(node), declaredColumns(node)];
  const absent = shape.flatMap((column) => (typeof column === 'string' ? [] : column.absent));
  const keysOf = (list: readonly { key: string }[]) =>
    list.map(({ key }) => key).filter((key) => !absent.includes(key));
  const named = shape.filter((column) => typeof column === 'string');
  const keys = isClosed(shape)
    ? named
    : catalog
      ? [...keysOf(catalog), ...named]
      : [...namedKeys(shape), ...keysOf(declared)];
  const stated = new Map(
    [...declared, ...(catalog ?? [])].filter(({ type }) => type).map(({ key, type }) => [key, type]),
  );
  const cast = new Map(columns.map(({ name, type }) => [name, type]));
  return {
    id: node.id,
    columns: [...new Set(keys)].map((name) => ({
      name,
      type: cast.get(displayName(name, dialect)) ?? stated.get(name),
    })),
    complete: isClosed(shape) || catalog !== undefined,
  };
}

function compiledEntry({ project, uniqueId }: Node): ReturnType<RunFacts['compiled']> {
  const { manifest } = project.settings;
  const entry = manifest?.nodes[uniqueId];
  if (!manifest || entry?.compiledCode === undefined) return undefined;
  const used = new Set(entry.macros);
  for (const id of used) {
    const [packageName, name] = splitOnce(id.replace(/^macro\./, ''), '.');
    const then = manifest.macros[id];
    for (const next of then?.macros ?? []) used.add(next);
    if (packageName === 'dbt' || ADAPTER_NAMES.some((adapter) => packageName === `dbt_${adapter}`)) continue;
    const now = project.macros.get(packageName)?.get(name);
    if (!then || !now || !sameCode(then.sql, now.source)) return undefined;
  }
  return { rawCode: entry.rawCode, compiledCode: entry.compiledCode };
}
