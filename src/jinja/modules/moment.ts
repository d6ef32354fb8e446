import { fail } from '../errors.js';
import { boundMethod, method, methodTable, type MethodEntry } from '../values/host.js';
import { optionalInt } from '../values/numbers.js';
import { expectText, repr } from '../values/text.js';
import { Float, HostObject, Tuple, type ArithmeticOperator, type Value } from '../values/value.js';
import {
  DAY,
  dayNumber,
  DEFAULT_FIELDS,
  FIELD_NAMES,
  type Fields,
  fieldsOf,
  floorDivide,
  isoCalendar,
  offsetText,
  wallOf,
  weekday,
} from './calendar.js';
import { strftime } from './time-format.js';
import { TimeDelta } from './timedelta.js';
import { expectZone, FixedZone, type Placement } from './zone.js';

export type MomentShape = 'date' | 'time' | 'datetime';
const SHAPE_FIELDS = { date: FIELD_NAMES.slice(0, 3), time: FIELD_NAMES.slice(3), datetime: FIELD_NAMES };
/** `date(1970, 1, 1).toordinal()`. */
export const EPOCH_ORDINAL = 719_163;

/** A Python `date`, `time` or `datetime`. */
export class Moment extends HostObject {
  readonly typeName: string;
  readonly fields: Fields;
  readonly wall: bigint;

  constructor(
    readonly shape: MomentShape,
    wall: bigint,
    readonly placement?: Placement,
  ) {
    super();
    this.typeName = `datetime.${shape}`;
    const midnight = floorDivide(wall, DAY) * DAY;
    this.wall = shape === 'date' ? midnight : shape === 'time' ? wallOf(DEFAULT_FIELDS) + wall - midnight : wall;
    this.fields = fieldsOf(this.wall);
  }

  /** What clocks in `zone` read at an instant. With no zone, a naive datetime in UTC. */
  static at(instant: bigint, zone: Value = null): Moment {
    if (zone === null) return new Moment('datetime', instant);
    const offset = expectZone(zone).offsetAt(instant);
    return new Moment('datetime', instant + offset, { zone: expectZone(zone), offset });
  }

  /** Attaches a zone to a wall-clock reading. One that is skipped or repeated takes standard time, as in pytz. */
  static local(shape: MomentShape, wall: bigint, tzinfo: Value): Moment {
    if (tzinfo === null) return new Moment(shape, wall);
    const zone = expectZone(tzinfo);
    const offsets = [zone.offsetAt(wall - DAY), zone.offsetAt(wall + DAY)].sort((a, b) => Number(a - b));
    const offset = offsets.find((candidate) => zone.offsetAt(wall - candidate) === candidate) ?? offsets[0] ?? 0n;
    return new Moment(shape, wall, { zone, offset });
  }

  get instant(): bigint {
    return this.wall - (this.placement?.offset ?? 0n);
  }

  attribute(name: string): Value | undefined {
    const field = SHAPE_FIELDS[this.shape].find((candidate) => candidate === name);
    if (field) return this.fields[field];
    if (name === 'tzinfo' && this.shape !== 'date') return this.placement?.zone ?? null;
    return boundMethod(METHODS[this.shape], this, name);
  }

  override arithmetic(operator: ArithmeticOperator, other: Value, reversed: boolean): Value | undefined {
    if (this.shape === 'time' || (operator !== '+' && (operator !== '-' || reversed))) return undefined;
    if (other instanceof TimeDelta) {
      const amount = this.shape === 'date' ? floorDivide(other.micros, DAY) * DAY : other.micros;
      return new Moment(this.shape, operator === '+' ? this.wall + amount : this.wall - amount, this.placement);
    }
    return operator === '-' && this.isLike(other) ? new TimeDelta(this.instant - other.instant) : undefined;
  }

  override compare(other: Value): number | undefined {
    return this.isLike(other) ? Number(this.instant - other.instant) : undefined;
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override hashKey(): string {
    return `${this.typeName} ${this.placement !== undefined} ${this.instant}`;
  }

  override format(spec: string): string {
    return strftime(spec, this.wall, this.placement);
  }

  iso(separator: string, timespec = 'auto'): string {
    const date = this.format('%Y-%m-%d').padStart(10, '0');
    if (this.shape === 'date') return date;
    const length =
      timespec === 'auto' ? (this.fields.microsecond ? 15 : 8) : (TIMESPECS.get(timespec) ?? fail('Unknown timespec'));
    const time =
      this.format('%H:%M:%S.%f').slice(0, length) + (this.placement ? offsetText(this.placement.offset, ':') : '');
    return this.shape === 'time' ? time : date + separator + time;
  }

  override text(): string {
    return this.iso(' ');
  }

  override repr(): string {
    const numbers = SHAPE_FIELDS[this.shape].map((name) => this.fields[name]);
    const omitted = this.shape === 'date' || this.fields.microsecond ? 0 : this.fields.second ? 1 : 2;
    const zone = this.placement ? `, tzinfo=<${repr(this.placement.zone)}>` : '';
    return `${this.typeName}(${numbers.slice(0, numbers.length - omitted).join(', ')}${zone})`;
  }

  private isLike(other: Value): other is Moment {
    return other instanceof Moment && other.shape === this.shape && !other.placement === !this.placement;
  }
}

const TIMESPECS = new Map(Object.entries({ hours: 2, minutes: 5, seconds: 8, milliseconds: 12, microseconds: 15 }));

/** The parameters of a constructor or of `replace`. */
export function fieldParameters(shape: MomentShape): `${string}?`[] {
  return [...SHAPE_FIELDS[shape], ...(shape === 'date' ? [] : ['tzinfo'])].map((name): `${string}?` => `${name}?`);
}

export function withFields(base: Moment, values: readonly (Value | undefined)[]): Moment {
  const names = SHAPE_FIELDS[base.shape];
  const fields = { ...base.fields };
  names.forEach((name, index) => (fields[name] = optionalInt(values[index], fields[name])));
  const zone = values[names.length];
  return zone === undefined
    ? new Moment(base.shape, wallOf(fields), base.placement)
    : Moment.local(base.shape, wallOf(fields), zone);
}

function commonMethods(shape: MomentShape): Record<string, MethodEntry<Moment>> {
  return {
    strftime: method(['format'], (self, [format]) => self.format(expectText(format))),
    isoformat: method(['sep?', 'timespec?'], (self, [separator = 'T', timespec = 'auto']) =>
      self.iso(expectText(separator), expectText(timespec)),
    ),
    replace: method(fieldParameters(shape), withFields),
  };
}

const CALENDAR_METHODS: Record<string, MethodEntry<Moment>> = {
  weekday: method([], ({ wall }) => weekday(wall)),
  isoweekday: method([], ({ wall }) => weekday(wall) + 1),
  isocalendar: method([], ({ wall }) => new Tuple(isoCalendar(wall))),
  toordinal: method([], ({ wall }) => dayNumber(wall) + EPOCH_ORDINAL),
  ctime: method([], (self) => self.format('%c')),
};

const METHODS = {
  date: methodTable({ ...commonMethods('date'), ...CALENDAR_METHODS }),
  time: methodTable(commonMethods('time')),
  datetime: methodTable<Moment>({
    ...commonMethods('datetime'),
    ...CALENDAR_METHODS,
    date: method([], ({ wall }) => new Moment('date', wall)),
    time: method([], ({ wall }) => new Moment('time', wall)),
    timestamp: method([], ({ instant }) => new Float(Number(instant) / 1e6)),
    astimezone: method(['tz?'], ({ instant }, [zone]) => Moment.at(instant, zone ?? new FixedZone(0n))),
    utcoffset: method([], ({ placement }) => (placement ? new TimeDelta(placement.offset) : null)),
    tzname: method([], (self) => (self.placement ? self.format('%Z') : null)),
  }),
};

export function expectMoment(value: Value): Moment {
  return value instanceof Moment ? value : fail('Expected a date or time');
}
