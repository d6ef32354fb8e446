import {
  type Artifact,
  observeMeasures,
  parseArtifact,
  preferredRelation,
  reduceArtifact,
  type ReducedArtifact,
} from '../connectors/dbt/index.js';
import { InputError } from '../errors/input.js';
import { DbtArtifacts, Feeds, recordObservations, type Store } from '../store/index.js';
import { fileText, UnreadableFileError } from './file-text.js';
import { keepForReviews } from './stored-artifacts.js';

export interface ArtifactIngested {
  readonly kind: Artifact['kind'];
  /** How many models, seeds, snapshots and sources it told us of. */
  readonly nodes: number;
  /** How many of those wait for a manifest or catalog to say which table they are. */
  readonly waiting: number;
}

export interface ArtifactsIngested {
  readonly accepted: readonly (ArtifactIngested & { readonly file: string })[];
  readonly rejected: readonly { readonly file: string; readonly message: string }[];
}

function requireCommit(given: string | undefined): string | undefined {
  const commit = given?.trim().toLowerCase();
  if (commit === undefined || /^[\da-f]{7,64}$/.test(commit)) return commit;
  throw new InputError('The commit must be a hash, as `git rev-parse HEAD` prints it.');
}

/** Records the measures, and files earlier ones again where a node's relation is now better known. */
async function record(store: Store, { measures, relations }: ReducedArtifact): Promise<Omit<ArtifactIngested, 'kind'>> {
  const artifacts = new DbtArtifacts(store);
  const nodes = [...new Set([...measures, ...relations].map(({ node }) => node))];
  const before = await artifacts.relations(nodes);
  const best = relations.map((given) => preferredRelation(before.get(given.node) ?? given, given));
  const after = new Map([...before, ...best.map((relation) => [relation.node, relation] as const)]);
  const moved = best.filter(
    ({ node, relation, dialect }) => before.get(node)?.relation !== relation || before.get(node)?.dialect !== dialect,
  );
  const earlier = await artifacts.measures(moved.map(({ node }) => node));
  await artifacts.save(best, measures);

  const observations = observeMeasures([...earlier, ...measures], after);
  await recordObservations(store, observations);
  const current = new Set(observations.sightings.map(({ dataset, at }) => `${at} ${dataset.key}`));
  const { sightings } = observeMeasures(earlier, before);
  await artifacts.retract(sightings.filter(({ dataset, at }) => !current.has(`${at} ${dataset.key}`)));
  const waiting = measures.filter(({ node, run, relation }) => !run && !relation && !after.has(node));
  return { nodes: nodes.length, waiting: waiting.length };
}

/** Takes the parsed JSON of one of dbt's four artifacts. Anything else throws an `InputError`. */
export async function ingestArtifact(store: Store, json: unknown, commit?: string): Promise<ArtifactIngested> {
  const artifact = parseArtifact(json);
  if ('fault' in artifact) throw new InputError(`${artifact.fault}.`);
  const reduced = reduceArtifact(artifact, requireCommit(commit));
  return store.transaction().execute(async (transaction) => {
    const now = Date.now();
    await new Feeds(transaction).succeeded(`dbt/${artifact.kind}`, Math.min(now, artifact.metadata.generated_at), now);
    await keepForReviews(transaction, artifact, json);
    return { kind: artifact.kind, ...(await record(transaction, reduced)) };
  });
}

async function readJson(file: string): Promise<unknown> {
  let text = '';
  try {
    for await (const piece of fileText(file)) text += piece;
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof UnreadableFileError) throw new InputError(`The file ${error.message}.`);
    if (error instanceof SyntaxError) throw new InputError('The file is not valid JSON. Give it as dbt wrote it.');
    throw error;
  }
}

/** Good files are stored whatever is wrong with the others. */
export async function ingestArtifactFiles(
  store: Store,
  files: readonly string[],
  commit?: string,
): Promise<ArtifactsIngested> {
  requireCommit(commit);
  const accepted: ArtifactsIngested['accepted'][number][] = [];
  const rejected: ArtifactsIngested['rejected'][number][] = [];
  for (const file of files) {
    try {
      accepted.push({ file, ...(await ingestArtifact(store, await readJson(file), commit)) });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      rejected.push({ file, message: error.message });
    }
  }
  return { accepted, rejected };
}
