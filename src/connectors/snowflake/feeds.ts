import { DAY, HOUR } from '../../runtime/durations.js';
import type { Observations } from '../../runtime/index.js';
import type { Batch, Feed, SyncWindow } from '../connector.js';
import { observeQueryText, observeReads, observeWrites } from './access.js';
import { observeDependencies, observeTables, observeViews, ViewSources } from './catalog.js';
import { Collector } from './collector.js';
import { MissingViewError } from './errors.js';
import * as queries from './queries.js';
import type { Readers } from './readers.js';
import { LateFigures, observeRuns } from './runs.js';
import type { Row, SnowflakeSession } from './session.js';

/** How far before its watermark each feed reads again: more than the lag of the slowest view that it uses. */
const OVERLAP = { runs: 12 * HOUR, readers: 4 * HOUR, tables: 3 * HOUR };
/** By then a run's pruning rows have arrived. */
const SCANS_SETTLED = 6 * HOUR;

/** A view that is being replaced may be missing from the listing for this long. */
const VIEWS_LAG = 3 * HOUR;

export interface FeedSource {
  readonly session: SnowflakeSession;
  readonly readers: Readers;
  readonly historyDays: number;
}

/** At least one, so that a missing grant always shows. */
function* days(from: number, to: number): Generator<queries.TimeRange> {
  do yield { from, to: Math.min((from += DAY), to) };
  while (from < to);
}

const startOf = ({ historyDays }: FeedSource, { watermark, now }: SyncWindow, overlap: number): number =>
  watermark === undefined ? now - historyDays * DAY : Math.min(watermark, now) - overlap;

function noRowsIfMissing(error: unknown): Row[] {
  if (error instanceof MissingViewError) return [];
  throw error;
}

async function runsIn(
  session: SnowflakeSession,
  span: queries.TimeRange,
  scans: readonly Row[],
  signal: AbortSignal,
): Promise<Batch> {
  const late = new LateFigures(await session.all(queries.credits(span), signal).catch(noRowsIfMissing), scans);
  const collector = new Collector();
  for await (const page of session.pages(queries.statements(span), signal, 'session_id')) {
    const { runs = [], sightings } = observeRuns(page, late);
    // A long session's other runs may be cut short here, and have windows of their own.
    const inSpan = runs.filter(({ startedAt, endedAt = Infinity }) => startedAt < span.to && endedAt >= span.from);
    collector.add({ runs: inSpan, sightings });
  }
  return { observations: collector.observations, watermark: span.to };
}

/** Recording a run replaces it, so this reads every figure that it may, and does without those not granted. */
async function* queryHistory(source: FeedSource, window: SyncWindow): AsyncGenerator<Batch> {
  const { session } = source;
  for (const span of days(startOf(source, window, OVERLAP.runs), window.now)) {
    const scans = await session.all(queries.scans(span), window.signal).catch(noRowsIfMissing);
    yield await runsIn(session, span, scans, window.signal);
  }
}

/** Shows when the pruning view is not granted, and fills in the older runs once it is. */
async function* recordsRead(source: FeedSource, window: SyncWindow): AsyncGenerator<Batch> {
  const { session } = source;
  for (const span of days(startOf(source, window, 0), window.now - SCANS_SETTLED)) {
    const scans = await session.all(queries.scans(span), window.signal);
    yield await runsIn(session, span, scans, window.signal);
  }
}

/** A day is always counted whole, so reading it again cannot count a query twice. */
async function* readers(source: FeedSource, window: SyncWindow): AsyncGenerator<Batch> {
  const { session } = source;
  const { now, signal } = window;
  // Below Enterprise Edition the view is absent or empty.
  const sample = await session.all(queries.anyAccess({ from: now - 7 * DAY, to: now }), signal).catch(noRowsIfMissing);
  const steps: readonly (readonly [
    (day: queries.TimeRange) => queries.ViewQuery,
    (rows: Row[], readers: Readers) => Observations,
  ])[] =
    sample.length > 0
      ? [
          [queries.reads, observeReads],
          [queries.writes, observeWrites],
        ]
      : [[queries.queryTexts, observeQueryText]];
  for (const day of days(Math.floor(startOf(source, window, OVERLAP.readers) / DAY) * DAY, now)) {
    const collector = new Collector();
    for (const [query, observe] of steps)
      for await (const page of session.pages(query(day), signal)) collector.add(observe(page, source.readers));
    yield { observations: collector.observations, watermark: day.to };
  }
}

async function* tables({ session }: FeedSource, { watermark, now, signal }: SyncWindow): AsyncGenerator<Batch> {
  const since = watermark === undefined ? 0 : watermark - OVERLAP.tables;
  for await (const page of session.pages(queries.tables(since), signal, 'table_id')) {
    const observations = observeTables(page);
    yield { observations, watermark: Math.min(observations.sightings?.at(-1)?.at ?? since, now) };
  }
  yield { observations: {}, watermark: now };
}

/** Read whole each time: a view's columns change with those of its parents. */
async function* views({ session }: FeedSource, { now, signal }: SyncWindow): AsyncGenerator<Batch> {
  const sources = new ViewSources(
    await session.all(queries.DEPENDENCIES, signal),
    await session.all(queries.REFERENCED_COLUMNS, signal),
  );
  const collector = new Collector();
  for await (const page of session.pages(queries.VIEWS, signal)) collector.add(observeViews(page, now, sources));
  collector.add(observeDependencies(sources, collector.observations.flows, now));
  yield { observations: { ...collector.observations, definitionsSince: now - VIEWS_LAG }, watermark: now };
}

const FEEDS = { 'query-history': queryHistory, 'records-read': recordsRead, readers, tables, views };

export const feedsOf = (source: FeedSource): Feed[] =>
  Object.entries(FEEDS).map(([name, read]) => ({ name: `snowflake/${name}`, read: (window) => read(source, window) }));
