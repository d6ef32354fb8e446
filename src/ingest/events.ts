import { setImmediate } from 'node:timers/promises';
import {
  type EventFault,
  mergeFacts,
  namesDatasets,
  observeRun,
  parseEvent,
  type ReducedEvent,
  reduceEvent,
  type EventRun,
} from '../connectors/openlineage/index.js';
import { Feeds, MergedRuns, recordObservations, type Store } from '../store/index.js';

/** For one event, and for one request. */
export const MAX_EVENT_BYTES = 10 * 2 ** 20;
export const EVENTS_PER_TRANSACTION = 500;

interface RejectedEvent extends EventFault {
  readonly index: number;
}

async function mergeRuns(store: Store, additions: readonly EventRun[]): Promise<void> {
  const stored = new MergedRuns<EventRun>(store);
  const earlier = await stored.get(additions.map(({ id }) => id));
  const merged = new Map<string, EventRun>();
  for (const facts of [...earlier, ...additions])
    merged.set(facts.id, mergeFacts(merged.get(facts.id) ?? facts, facts));
  await stored.save([...merged.values()].map((facts) => observeRun(facts, [])));

  // Now that all are stored, a parent gives up what its children wrote.
  const parents = [...earlier, ...merged.values()].flatMap(({ facets }) => facets.parent?.value ?? []);
  const affected = await stored.get([...parents, ...(await stored.withChildren([...merged.keys()]))]);
  for (const facts of affected.filter(namesDatasets))
    await stored.save([observeRun(facts, await stored.childrenOf(facts.id))]);
}

function storeEvents(store: Store, events: readonly ReducedEvent[]): Promise<void> {
  return store.transaction().execute(async (transaction) => {
    const now = Date.now();
    // A write comes first, so that another process waits for this one and cannot change what it reads.
    await new Feeds(transaction).succeeded('openlineage', Math.min(now, Math.max(...events.map(({ at }) => at))), now);
    await recordObservations(transaction, { sightings: events.flatMap(({ sightings }) => sightings) });
    await mergeRuns(
      transaction,
      events.flatMap(({ facts }) => facts ?? []),
    );
  });
}

/** Stores the good events, given as parsed JSON, and returns the others. They are on disk when it resolves. */
export async function ingestEvents(store: Store, values: readonly unknown[]): Promise<RejectedEvent[]> {
  const rejected: RejectedEvent[] = [];
  const events: ReducedEvent[] = [];
  for (const [index, value] of values.entries()) {
    const event = parseEvent(value);
    if ('field' in event) rejected.push({ index, ...event });
    else events.push(reduceEvent(event));
    if (events.length === EVENTS_PER_TRANSACTION) await storeEvents(store, events.splice(0));
    // Lets the server answer others during a long batch.
    await setImmediate();
  }
  if (events.length > 0) await storeEvents(store, events);
  return rejected;
}
