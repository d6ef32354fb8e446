import type { Facts } from './answer.js';

export type Clarification = Extract<Facts, { intent: 'clarify' }>;

/** What an operation comes to. */
export interface Outcome {
  readonly facts: Facts;
  readonly notes?: readonly string[];
}

/** The day or version asked about is not one that there is an answer for. */
export const badTime = (reason: string): Outcome => ({
  facts: { intent: 'clarify', problem: 'time', candidates: [] },
  notes: [reason],
});

export const NOT_INDEXED =
  'No history is indexed. `callisto index` adds versions, past lineage and definition changes.';

export const INDEX_IS_BEHIND =
  'The default branch has commits that are not indexed, and were not read. Run `callisto index`.';
