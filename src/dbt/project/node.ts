import type { Location, Problem } from '../../estate/index.js';
import type { Issue } from '../cache/workspace.js';
import type { Layers } from './config.js';
import type { Data } from './data.js';
import type { Member, DbtProject } from './project.js';

/** Where a node's template comes from. */
export type NodeCode =
  | { readonly kind: 'sql' | 'python' }
  /** A snapshot's block, or the query that its YAML implies. */
  | { readonly kind: 'inline'; readonly text: string; readonly line: number }
  | { readonly kind: 'none' };

/** A resource as its files declare it, before any template has run. */
export interface Declared {
  readonly kind: 'model' | 'seed' | 'snapshot' | 'source' | 'test';
  readonly uniqueId: string;
  readonly name: string;
  readonly sourceName?: string;
  readonly version?: string;
  readonly latestVersion?: string;
  readonly project: DbtProject;
  readonly member: Member;
  readonly location: Location;
  readonly path: string;
  readonly fqn: readonly string[];
  readonly code: NodeCode;
  /** Its entry in a property file, and where that is. */
  readonly properties: Data;
  readonly propertiesFile?: string;
  readonly layers: Layers;
}

/** A call of `ref` or `source`. */
export type Reference =
  | { readonly kind: 'ref'; readonly package?: string; readonly name: string; readonly version?: string }
  | { readonly kind: 'source'; readonly source: string; readonly name: string };

export type PlacedReference = Reference & { readonly line: number };

/** After the parse pass. */
export interface Parsed extends Declared {
  readonly config: Data;
  readonly references: readonly PlacedReference[];
  /** Why the pass stopped early, in which case there may be more references. */
  readonly parseFailure?: Issue;
  /** Whether the pass went on with an answer that we invented. */
  readonly parseGuessed?: boolean;
  /** Whether the pass read something that another run of dbt may see differently, such as `target.name`. */
  readonly parseVaries?: boolean;
  /** The words in its template's tags, separated by spaces. */
  readonly words?: string;
  readonly problems: readonly Problem[];
  /** Digests of the macros and vars that its passes have used. */
  readonly uses: readonly string[];
  /** For a node of the graph: digests of all that it is made from, and of all that another node can learn of it. */
  readonly digests?: { readonly own: string; readonly outward: string };
}

export type NameParts<T> = Readonly<Record<'database' | 'schema' | 'identifier', T>>;

export interface RelationName extends NameParts<string | null> {
  readonly quoted: NameParts<boolean>;
}

/** An enabled node with its relation. */
export interface Node extends Parsed {
  /** `uniqueId`, with its member's `idSuffix`. */
  readonly id: string;
  readonly relation: RelationName;
}

/** What the parse pass adds to a node. */
export type ParsedFields = Omit<Parsed, keyof Declared>;

/** Field by field, as spreading two objects for each of 50,000 sources is ten times as slow. */
export function nodeOf<Named extends Partial<Pick<Node, 'id' | 'relation' | 'references'>>>(
  declared: Declared,
  fields: ParsedFields,
  named: Named,
): Parsed & Named {
  return {
    kind: declared.kind,
    uniqueId: declared.uniqueId,
    name: declared.name,
    sourceName: declared.sourceName,
    version: declared.version,
    latestVersion: declared.latestVersion,
    project: declared.project,
    member: declared.member,
    location: declared.location,
    path: declared.path,
    fqn: declared.fqn,
    code: declared.code,
    properties: declared.properties,
    propertiesFile: declared.propertiesFile,
    layers: declared.layers,
    config: fields.config,
    references: named.references ?? fields.references,
    parseFailure: fields.parseFailure,
    parseGuessed: fields.parseGuessed,
    parseVaries: fields.parseVaries,
    words: fields.words,
    problems: fields.problems,
    uses: fields.uses,
    digests: fields.digests,
    id: named.id,
    relation: named.relation,
  } satisfies Record<keyof Node, unknown> as Parsed & Named;
}

export function isEphemeral(node: Parsed): boolean {
  return node.kind === 'model' && node.config.materialized === 'ephemeral';
}

export function displayNameOf({ sourceName, name, version }: Declared): string {
  return sourceName ? `${sourceName}.${name}` : version ? `${name}.v${version}` : name;
}

export function describeReference(reference: Reference): string {
  if (reference.kind === 'source') return `source('${reference.source}', '${reference.name}')`;
  const prefix = reference.package ? `'${reference.package}', ` : '';
  return `ref(${prefix}'${reference.name}'${reference.version ? `, v=${reference.version}` : ''})`;
}
