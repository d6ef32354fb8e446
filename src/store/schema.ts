import type { Generated } from 'kysely';
import type { ConversationTables } from './tables/conversations.js';
import type { HistoryTables } from './tables/history.js';
import type { IngestTables } from './tables/ingest.js';
import type { ObservationTables } from './tables/observations.js';
import type { PullTables } from './tables/pulls.js';

interface JobsTable {
  id: Generated<number>;
  kind: string;
  repository_id: number | null;
  delivery: string;
  lane: string;
  /** JSON, as is `checkpoint`. */
  payload: string;
  checkpoint: string | null;
  state: 'queued' | 'running' | 'done' | 'superseded' | 'failed';
  attempts: number;
  created_at: number;
  due_at: number;
}

/** The tables of callisto.sqlite, as the migrations leave them. */
export interface Schema extends ConversationTables, HistoryTables, IngestTables, ObservationTables, PullTables {
  jobs: JobsTable;
  marks: { name: string; at: number };
}
