import type { Flow, Reader, Run, Sighting, Use } from './observation.js';

/** A run that is pieced together from events. A later event may take back a flow or a reading. */
export interface MergedRun<Facts = unknown> {
  readonly id: string;
  readonly parent?: string;
  /** Plain JSON: all that is needed to merge another event into it. */
  readonly facts: Facts;
  /** The times of its first and last events. */
  readonly first: number;
  readonly last: number;
  readonly runs: readonly Run[];
  readonly sightings: readonly Sighting[];
  readonly flows: readonly Omit<Flow, 'at'>[];
  /** For a run that only reads. It counts on the day of `last`. */
  readonly reading?: {
    readonly reader: Reader;
    readonly columns: readonly Pick<Use, 'dataset' | 'column'>[];
    readonly count: number;
  };
}
