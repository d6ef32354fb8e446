import { fail } from '../errors.js';
import { hostFunction, hostRecord } from '../values/host.js';
import { expectInt, expectNumber, truncate } from '../values/numbers.js';
import { expectText, repr } from '../values/text.js';
import type { HostObject, Value } from '../values/value.js';
import { DAY, DEFAULT_FIELDS, parseOffset, wallOf } from './calendar.js';
import { EPOCH_ORDINAL, expectMoment, fieldParameters, Moment, withFields, type MomentShape } from './moment.js';
import { strptime } from './time-format.js';
import { TimeDelta, TIMEDELTA } from './timedelta.js';
import { FixedZone } from './zone.js';

const ISO = /^(\d{4})-?(\d\d)-?(\d\d)(?:.(\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?(Z|[+-]\d\d(?::?\d\d)?)?)?$/;

function blank(shape: MomentShape): Moment {
  return new Moment(shape, wallOf(DEFAULT_FIELDS));
}

function fromIso(shape: MomentShape, text: string): Moment {
  const [, year, month, day, hour, minute, second, fraction = '', offset] =
    ISO.exec(shape === 'time' ? `1900-01-01T${text}` : text) ?? fail(`${repr(text)} is not in ISO format`);
  if (shape === 'date' && hour !== undefined) fail(`${repr(text)} is not an ISO date`);
  const numbers = [year, month, day, hour, minute, second, fraction.padEnd(6, '0').slice(0, 6)].map((part) =>
    Number(part ?? 0),
  );
  return Moment.local(
    shape,
    withFields(blank('datetime'), numbers).wall,
    offset ? new FixedZone(parseOffset(offset)) : null,
  );
}

function instantOf(timestamp: Value): bigint {
  return BigInt(truncate(Math.round(expectNumber(timestamp) * 1e6)));
}

function momentClass(shape: MomentShape, members: Record<string, Value>): HostObject {
  const construct = hostFunction(shape, fieldParameters(shape), (values) => {
    if (shape !== 'time' && [0, 1, 2].some((index) => values[index] === undefined))
      fail(`${shape}() needs a year, month and day`);
    return withFields(blank(shape), values);
  });
  const shared = {
    fromisoformat: hostFunction('fromisoformat', ['text'], ([text]) => fromIso(shape, expectText(text))),
    strftime: hostFunction('strftime', ['self', 'format'], ([self, format]) =>
      expectMoment(self).format(expectText(format)),
    ),
    min: new Moment(shape, wallOf({ ...DEFAULT_FIELDS, year: 1 })),
    max: new Moment(
      shape,
      wallOf({ year: 9999, month: 12, day: 31, hour: 23, minute: 59, second: 59, microsecond: 999_999 }),
    ),
  };
  return hostRecord('type', { ...shared, ...members }, construct);
}

export function datetimeModule(now: () => Date): HostObject {
  const clock = () => BigInt(now().getTime()) * 1000n;
  const dated = (shape: MomentShape) => ({
    today: hostFunction('today', [], () => new Moment(shape, clock())),
    fromordinal: hostFunction(
      'fromordinal',
      ['n'],
      ([ordinal]) => new Moment(shape, BigInt(expectInt(ordinal) - EPOCH_ORDINAL) * DAY),
    ),
  });
  const timezone = hostFunction('timezone', ['offset'], ([offset]) =>
    offset instanceof TimeDelta ? new FixedZone(offset.micros) : fail('timezone() needs a timedelta'),
  );
  return hostRecord('module', {
    timedelta: TIMEDELTA,
    timezone: hostRecord('type', { utc: new FixedZone(0n) }, timezone),
    time: momentClass('time', {}),
    date: momentClass('date', {
      ...dated('date'),
      fromtimestamp: hostFunction(
        'fromtimestamp',
        ['timestamp'],
        ([timestamp]) => new Moment('date', instantOf(timestamp)),
      ),
    }),
    datetime: momentClass('datetime', {
      ...dated('datetime'),
      now: hostFunction('now', ['tz?'], ([zone]) => Moment.at(clock(), zone)),
      utcnow: hostFunction('utcnow', [], () => Moment.at(clock())),
      fromtimestamp: hostFunction('fromtimestamp', ['timestamp', 'tz?'], ([timestamp, zone]) =>
        Moment.at(instantOf(timestamp), zone),
      ),
      utcfromtimestamp: hostFunction('utcfromtimestamp', ['timestamp'], ([timestamp]) =>
        Moment.at(instantOf(timestamp)),
      ),
      combine: hostFunction('combine', ['date', 'time', 'tzinfo?'], ([date, time, zone]) => {
        const { fields, placement } = expectMoment(time);
        const { year, month, day } = expectMoment(date).fields;
        return Moment.local('datetime', wallOf({ ...fields, year, month, day }), zone ?? placement?.zone ?? null);
      }),
      strptime: hostFunction('strptime', ['text', 'format'], ([text, format]) => {
        const { wall, offset } = strptime(expectText(text), expectText(format));
        return Moment.local('datetime', wall, offset === undefined ? null : new FixedZone(offset));
      }),
    }),
  });
}
