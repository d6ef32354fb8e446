import type { HostObject } from '../values/value.js';

/** A `tzinfo`. Offsets are in microseconds east of UTC. */
export interface Zone extends HostObject {
  offsetAt(instant: bigint): bigint;
  abbreviationAt(instant: bigint): string;
}

/** A zone as a datetime holds it. As in pytz, arithmetic keeps the offset. */
export interface Placement {
  readonly zone: Zone;
  readonly offset: bigint;
}
