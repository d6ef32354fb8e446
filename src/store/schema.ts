import type { Generated } from 'kysely';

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

/** The tables of callisto.sqlite, as the migrations leave them. */
export interface Schema {
  jobs: JobsTable;
}
