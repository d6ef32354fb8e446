/** The part of ingesting a dbt artifact that needs no store, and so can run in another thread. */
import { type Artifact, parseArtifact, reduceArtifact, type ReducedArtifact } from '../connectors/dbt/index.js';
// Not dbt's index, which would load the whole compiler.
import { parseCatalog, parseManifest } from '../dbt/artifacts.js';
import { InputError, messageOf } from '../errors/index.js';

export interface PreparedArtifact extends ReducedArtifact {
  readonly kind: Artifact['kind'];
  readonly generatedAt: number;
  /** What reviews can use of it, by project, as `DbtArtifacts.keep` takes it. */
  readonly kept: readonly { readonly project: string; readonly lines: Uint8Array<ArrayBuffer> }[];
}

/** The project of a manifest from before dbt 1.6, which does not name it. */
export const UNNAMED = '';

/** A stored artifact is read back one line at a time, so that other work goes on meanwhile. */
const ENTRIES_PER_LINE = 500;

export const packageOf = (id: string): string => id.split('.')[1] ?? '';

function slices(entries: [string, unknown][]): object[] {
  return Array.from({ length: Math.ceil(entries.length / ENTRIES_PER_LINE) || 1 }, (_, index) =>
    Object.fromEntries(entries.slice(index * ENTRIES_PER_LINE, (index + 1) * ENTRIES_PER_LINE)),
  );
}

const asLines = (parts: readonly object[]): Uint8Array<ArrayBuffer> =>
  new TextEncoder().encode(parts.map((part) => JSON.stringify(part)).join('\n'));

function keptOf({ kind, metadata }: Artifact, json: unknown): PreparedArtifact['kept'] {
  if (kind === 'manifest') {
    const { nodes, macros } = parseManifest(json);
    const parts = [
      ...slices(Object.entries(nodes)).map((slice) => ({ nodes: slice, macros: {} })),
      ...slices(Object.entries(macros)).map((slice) => ({ nodes: {}, macros: slice })),
    ];
    return [{ project: metadata.project_name ?? UNNAMED, lines: asLines(parts) }];
  }
  if (kind !== 'catalog') return [];
  // A model's columns come from git, where they are never stale.
  const sources = Object.entries(parseCatalog(json)).filter(([id]) => id.startsWith('source.'));
  return [...new Set(sources.map(([id]) => packageOf(id)))].map((project) => ({
    project,
    lines: asLines(slices(sources.filter(([id]) => packageOf(id) === project))),
  }));
}

export function requireCommit(given: string | undefined): string | undefined {
  const commit = given?.trim().toLowerCase();
  if (commit === undefined || /^[\da-f]{7,64}$/.test(commit)) return commit;
  throw new InputError('The commit must be a hash, as `git rev-parse HEAD` prints it.');
}

export function prepareArtifact(json: unknown, commit?: string): PreparedArtifact {
  const artifact = parseArtifact(json);
  if ('fault' in artifact) throw new InputError(`${artifact.fault}.`);
  const reduced = reduceArtifact(artifact, requireCommit(commit));
  try {
    return {
      ...reduced,
      kind: artifact.kind,
      generatedAt: artifact.metadata.generated_at,
      kept: keptOf(artifact, json),
    };
  } catch (error) {
    throw new InputError(messageOf(error));
  }
}

export interface Upload {
  readonly body: Uint8Array;
  readonly commit?: string;
}

export function prepareUpload({ body, commit }: Upload): PreparedArtifact {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(body));
  } catch {
    throw new InputError('The body is not one JSON value in UTF-8.');
  }
  return prepareArtifact(json, commit);
}
