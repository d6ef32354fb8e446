import type { Generated } from 'kysely';
import type { ConversationTables } from './conversation-tables.js';
import type { HistoryTables } from './history-tables.js';
import type { IngestTables } from './ingest-tables.js';
import type { ObservationTables } from './observation-tables.js';
import type { PullTables } from './pull-tables.js';

interface JobsTable {
  id: Generated<number>;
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

interface OpenPullsTable {
  repository_id: number;
  number: number;
  base_branch: string;
  /** JSON. */
  footprint: string;
  shown: string;
}

interface PredictionsTable {
  repository_id: number;
  number: number;
  /** JSON. */
  details: string;
  merged_at: number | null;
}

/** The tables of callisto.sqlite, as the migrations leave them. */
export interface Schema extends ConversationTables, HistoryTables, IngestTables, ObservationTables, PullTables {
  jobs: JobsTable;
  marks: { name: string; at: number };
  open_pulls: OpenPullsTable;
  predictions: PredictionsTable;
}
