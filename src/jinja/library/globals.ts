import { charge } from '../budget.js';
import { fail, overLimit } from '../errors.js';
import { fillDict, View } from '../values/collections.js';
import { hostFunction } from '../values/host.js';
import { expectInt } from '../values/numbers.js';
import { toText } from '../values/text.js';
import { Callable, Dict, HostObject, Namespace, type Value } from '../values/value.js';

/** The limit in Jinja's own sandbox. */
const MAX_RANGE = 100_000;

const range = hostFunction('range', ['start', 'stop?', 'step?'], ([first, second, third = 1]) => {
  const [start, stop] = second === undefined ? [0, expectInt(first)] : [expectInt(first), expectInt(second)];
  const step = expectInt(third) || fail('The step of range() cannot be zero');
  const length = Math.max(0, Math.ceil((stop - start) / step));
  if (!(length <= MAX_RANGE)) overLimit(`range() may have at most ${MAX_RANGE} items`);
  charge(length);
  const items: number[] = [];
  for (let index = 0; index < length; index++) items.push(start + index * step);
  return new View('range', items, step === 1 ? [start, stop] : [start, stop, step]);
});

const namespace = new Callable('namespace', (args, kwargs) => {
  const created = new Namespace();
  for (const [name, value] of fillDict(new Dict(), args, kwargs).entries()) created.attributes.set(toText(name), value);
  return created;
});

class Cycler extends HostObject {
  readonly typeName = 'Cycler';
  private position = 0;

  constructor(private readonly choices: readonly Value[]) {
    super();
  }

  attribute(name: string): Value | undefined {
    if (name === 'current') return this.choices[this.position % this.choices.length];
    if (name === 'next')
      return hostFunction(name, [], () => this.choices[this.position++ % this.choices.length] ?? null);
    if (name !== 'reset') return undefined;
    return hostFunction(name, [], () => {
      this.position = 0;
      return null;
    });
  }
}

const joiner = hostFunction('joiner', ['sep?'], ([separator = ', ']) => {
  let calls = 0;
  return new Callable('joiner', () => (calls++ === 0 ? '' : separator));
});

export const GLOBALS: ReadonlyMap<string, Value> = new Map(
  [
    range,
    namespace,
    joiner,
    new Callable('dict', (args, kwargs) => fillDict(new Dict(), args, kwargs)),
    new Callable('cycler', (args) => (args.length > 0 ? new Cycler(args) : fail('cycler() needs at least one item'))),
  ].map((callable) => [callable.name, callable]),
);
