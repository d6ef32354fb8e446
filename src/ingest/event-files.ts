import type { EventFault } from '../connectors/openlineage/index.js';
import type { Store } from '../store/index.js';
import { EVENTS_PER_TRANSACTION, ingestEvents, MAX_EVENT_BYTES } from './events.js';
import { fileText, UnreadableFileError } from './file-text.js';
import { JsonSplitter, type Piece } from './split-json.js';

export interface FileFault extends EventFault {
  readonly file: string;
  /** Where the event starts. Absent when the fault is the whole file's. */
  readonly line?: number;
}

export interface EventsIngested {
  readonly accepted: number;
  readonly rejected: readonly FileFault[];
}

const NO_EVENTS = 'holds no events; check that its producer wrote to it';

async function* piecesOf(file: string): AsyncGenerator<Piece> {
  const splitter = new JsonSplitter(MAX_EVENT_BYTES);
  for await (const text of fileText(file)) yield* splitter.push(text);
  yield* splitter.end();
}

function jsonOf(piece: Piece): { readonly value: unknown } | { readonly fault: string } {
  if ('fault' in piece) return piece;
  try {
    return { value: JSON.parse(piece.text) };
  } catch {
    // The parser's message quotes the event, which may hold SQL.
    return { fault: 'is not valid JSON' };
  }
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
    for await (const piece of piecesOf(file)) {
      const json = jsonOf(piece);
      if ('fault' in json) rejected.push({ file, line: piece.line, field: 'event', message: json.fault });
      else pending.push({ line: piece.line, value: json.value });
      if ('text' in piece) length += piece.text.length;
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
