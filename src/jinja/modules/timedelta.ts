import { charge } from '../budget.js';
import { fail } from '../errors.js';
import { hostFunction } from '../values/host.js';
import { expectNumber, narrow, numeric, roundHalfEven, truncate } from '../values/numbers.js';
import { Float, HostObject, type ArithmeticOperator, type Value } from '../values/value.js';
import { DAY, digits, floorDivide, MINUTE, SECOND } from './calendar.js';

function scaled(micros: bigint, factor: number): bigint {
  return Number.isInteger(factor)
    ? micros * BigInt(factor)
    : BigInt(truncate(roundHalfEven(Number(micros) * factor, 0)));
}

export class TimeDelta extends HostObject {
  readonly typeName = 'datetime.timedelta';
  private readonly parts: ReadonlyMap<string, number>;

  constructor(readonly micros: bigint) {
    super();
    charge(20);
    const days = floorDivide(micros, DAY);
    if (Math.abs(Number(days)) > 999_999_999) fail('The timedelta is out of range');
    const rest = micros - days * DAY;
    this.parts = new Map(
      Object.entries({ days: Number(days), seconds: Number(rest / SECOND), microseconds: Number(rest % SECOND) }),
    );
  }

  attribute(name: string): Value | undefined {
    return name === 'total_seconds'
      ? hostFunction(name, [], () => new Float(Number(this.micros) / 1e6))
      : this.parts.get(name);
  }

  override arithmetic(operator: ArithmeticOperator, other: Value, reversed: boolean): Value | undefined {
    const { micros } = this;
    if (other instanceof TimeDelta) {
      if (operator === '+' || operator === '-')
        return new TimeDelta(operator === '+' ? micros + other.micros : micros - other.micros);
      if (operator === '*' || operator === '**') return undefined;
      const quotient = floorDivide(micros, other.micros);
      if (operator === '%') return new TimeDelta(micros - quotient * other.micros);
      return operator === '/' ? new Float(Number(micros) / Number(other.micros)) : narrow(quotient);
    }
    if (numeric(other) === undefined) return undefined;
    if (operator === '*') return new TimeDelta(scaled(micros, expectNumber(other)));
    if (reversed) return undefined;
    if (operator === '//' && typeof other === 'number') return new TimeDelta(floorDivide(micros, BigInt(other)));
    return operator === '/' ? new TimeDelta(scaled(micros, 1 / expectNumber(other))) : undefined;
  }

  override compare(other: Value): number | undefined {
    return other instanceof TimeDelta ? Number(this.micros - other.micros) : undefined;
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override hashKey(): string {
    return this.repr();
  }

  override truthy(): boolean {
    return this.micros !== 0n;
  }

  override text(): string {
    const [days = 0, seconds = 0, micros = 0] = this.parts.values();
    const clock = `${Math.floor(seconds / 3600)}:${digits(Math.floor(seconds / 60) % 60, 2)}:${digits(seconds % 60, 2)}`;
    return (
      (days ? `${days} day${Math.abs(days) === 1 ? '' : 's'}, ` : '') + clock + (micros ? `.${digits(micros, 6)}` : '')
    );
  }

  override repr(): string {
    const shown = [...this.parts].filter(([, amount]) => amount !== 0).map(([name, amount]) => `${name}=${amount}`);
    return `datetime.timedelta(${shown.join(', ') || 0})`;
  }
}

const UNITS = {
  days: DAY,
  seconds: SECOND,
  microseconds: 1n,
  milliseconds: 1000n,
  minutes: MINUTE,
  hours: 60n * MINUTE,
  weeks: 7n * DAY,
};

export const TIMEDELTA = hostFunction(
  'timedelta',
  Object.keys(UNITS).map((unit): `${string}?` => `${unit}?`),
  (amounts) =>
    new TimeDelta(
      Object.values(UNITS).reduce((total, unit, index) => total + scaled(unit, expectNumber(amounts[index] ?? 0)), 0n),
    ),
);
