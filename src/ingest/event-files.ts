import type { EventFault } from '../connectors/openlineage/index.js';
import type { Store } from '../store/index.js';
import { type ReadEvent, EventReader } from './event-reader.js';
import { EVENTS_PER_TRANSACTION, ingestEvents, MAX_EVENT_BYTES } from './events.js';
import { fileText, UnreadableFileError } from './file-text.js';

interface FileFault extends EventFault {
  readonly file: string;
  /** Where the event starts. Absent when the fault is the whole file's. */
  readonly line?: number;
}

interface EventsIngested {
  readonly accepted: number;
  readonly rejected: readonly FileFault[];
}

const NO_EVENTS = 'holds no events; check that its producer wrote to it';

async function* entriesOf(file: string): AsyncGenerator<ReadEvent> {
  const reader = new EventReader(MAX_EVENT_BYTES);
  for await (const text of fileText(file)) yield* reader.push(text);
  yield* reader.end();
}

async function ingestFile(store: Store, file: string): Promise<EventsIngested> {
  const rejected: FileFault[] = [];
  let [accepted, length] = [0, 0];
  const pending: { line: number; value: unknown }[] = [];
  const flush = async (): Promise<void> => {
    const batch = pending.splice(0);
    const faults = await ingestEvents(
      store,
      batch.map(({ value }) => value),
    );
    for (const { index, ...fault } of faults) rejected.push({ file, line: batch[index]?.line, ...fault });
    accepted += batch.length - faults.length;
    length = 0;
  };
  try {
    for await (const entry of entriesOf(file)) {
      if ('fault' in entry) rejected.push({ file, line: entry.line, field: 'event', message: entry.fault });
      else {
        pending.push(entry);
        length += entry.bytes;
      }
      if (pending.length === EVENTS_PER_TRANSACTION || length > MAX_EVENT_BYTES) await flush();
    }
  } catch (error) {
    if (!(error instanceof UnreadableFileError)) throw error;
    rejected.push({ file, field: 'file', message: error.message });
  }
  await flush();
  if (accepted + rejected.length === 0) rejected.push({ file, field: 'file', message: NO_EVENTS });
  return { accepted, rejected: rejected.sort((a, b) => (a.line ?? Infinity) - (b.line ?? Infinity)) };
}

/** Each file holds one event, an array, or one a line. Good events are stored whatever else is wrong. */
export async function ingestEventFiles(store: Store, files: readonly string[]): Promise<EventsIngested> {
  const results: EventsIngested[] = [];
  for (const file of files) results.push(await ingestFile(store, file));
  return {
    accepted: results.reduce((sum, { accepted }) => sum + accepted, 0),
    rejected: results.flatMap(({ rejected }) => rejected),
  };
}
