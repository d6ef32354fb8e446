import { fail } from '../errors.js';
import { HostObject, type Value } from '../values/value.js';
import { offsetText } from './calendar.js';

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

export class FixedZone extends HostObject implements Zone {
  readonly typeName = 'datetime.timezone';

  constructor(private readonly offset: bigint) {
    super();
  }

  attribute(name: string): Value | undefined {
    return name === 'zone' ? this.text() : undefined;
  }

  offsetAt(): bigint {
    return this.offset;
  }

  abbreviationAt(): string {
    return this.text();
  }

  override text(): string {
    return this.offset === 0n ? 'UTC' : `UTC${offsetText(this.offset, ':')}`;
  }
}

function isZone(value: Value): value is Zone {
  return value instanceof HostObject && 'offsetAt' in value;
}

export function expectZone(value: Value): Zone {
  return isZone(value) ? value : fail('Expected a time zone');
}
