import { charge } from '../budget.js';
import { fail } from '../errors.js';
import { hostFunction, hostRecord } from '../values/host.js';
import { expectInt } from '../values/numbers.js';
import { expectText, repr } from '../values/text.js';
import { HostObject, type Value } from '../values/value.js';
import { MINUTE, offsetText, parseOffset } from './calendar.js';
import { expectMoment, Moment } from './moment.js';
import { FixedZone, type Zone } from './zone.js';

/** Intl knows a zone's abbreviation only in a locale that uses it. */
const LOCALES = ['en-US', 'en-GB', 'en-AU', 'en-IN'];

class NamedZone extends HostObject implements Zone {
  readonly typeName = 'tzinfo';

  constructor(private readonly name: string) {
    super();
  }

  attribute(name: string): Value | undefined {
    if (name === 'zone') return this.name;
    if (name === 'localize')
      return hostFunction(name, ['dt'], ([moment]) => Moment.local('datetime', expectMoment(moment).wall, this));
    if (name === 'normalize')
      return hostFunction(name, ['dt'], ([moment]) => Moment.at(expectMoment(moment).instant, this));
    return undefined;
  }

  offsetAt(instant: bigint): bigint {
    return parseOffset(this.label(instant, 'en-US', 'longOffset'));
  }

  abbreviationAt(instant: bigint): string {
    const known = LOCALES.map((locale) => this.label(instant, locale, 'short')).find((label) => /^[A-Z]+$/.test(label));
    return known ?? offsetText(this.offsetAt(instant), '').replace(/00$/, '');
  }

  override text(): string {
    return this.name;
  }

  private label(instant: bigint, locale: string, timeZoneName: 'short' | 'longOffset'): string {
    // Loading Intl is slow, and most projects want only UTC.
    if (this.name === 'UTC') return this.name;
    charge(3000);
    const parts = this.formatter(locale, timeZoneName).formatToParts(Number(instant / 1000n));
    return parts.find(({ type }) => type === 'timeZoneName')?.value ?? '';
  }

  private formatter(locale: string, timeZoneName: 'short' | 'longOffset'): Intl.DateTimeFormat {
    try {
      return new Intl.DateTimeFormat(locale, { timeZone: this.name, timeZoneName });
    } catch {
      return fail(`Unknown time zone ${repr(this.name)}`);
    }
  }
}

const UTC = new NamedZone('UTC');

export const PYTZ = hostRecord('module', {
  utc: UTC,
  UTC,
  timezone: hostFunction('timezone', ['zone'], ([name]) => {
    const zone = expectText(name).toUpperCase() === 'UTC' ? UTC : new NamedZone(expectText(name));
    // Fails now, as pytz does, if there is no such zone.
    zone.offsetAt(0n);
    return zone;
  }),
  FixedOffset: hostFunction(
    'FixedOffset',
    ['offset'],
    ([minutes]) => new FixedZone(BigInt(expectInt(minutes)) * MINUTE),
  ),
});
