import { fail } from '../errors.js';
import { Callable, HostObject, type Kwargs, type Runtime, type Value } from './value.js';

/** One value for each parameter; `undefined` only for those marked `?`. */
export type Bound<Names extends readonly string[]> = {
  readonly [Index in keyof Names]: Names[Index] extends `${string}?` ? Value | undefined : Value;
};

/** Matches arguments to parameters by position and by name, as Python does. */
function binder<const Names extends readonly string[]>(parameters: Names) {
  const names = parameters.map((parameter) => parameter.replace('?', ''));
  const required = parameters.filter((parameter) => !parameter.endsWith('?')).length;
  return (callee: string, args: readonly Value[], kwargs: Kwargs): Bound<Names> => {
    if (args.length > names.length) fail(`${callee}() takes at most ${names.length} argument(s), not ${args.length}`);
    let bound: readonly (Value | undefined)[] = args;
    if (kwargs.size > 0) {
      for (const name of kwargs.keys()) {
        if (!names.includes(name)) fail(`${callee}() takes no argument '${name}'`);
        if (names.indexOf(name) < args.length) fail(`${callee}() got two values for '${name}'`);
      }
      bound = names.map((name, index) => (index < args.length ? args[index] : kwargs.get(name)));
    }
    for (let index = args.length; index < required; index++) {
      if (bound[index] === undefined) fail(`${callee}() needs the argument '${names[index]}'`);
    }
    return bound as Bound<Names>;
  };
}

export function hostFunction<const Names extends readonly string[]>(
  name: string,
  parameters: Names,
  body: (args: Bound<Names>, runtime: Runtime) => Value,
): Callable {
  // Each render makes dozens of these, and calls few.
  let bind: ReturnType<typeof binder<Names>> | undefined;
  return new Callable(name, (args, kwargs, runtime) =>
    body((bind ??= binder(parameters))(name, args, kwargs), runtime),
  );
}

/** A method, filter or test: something applied to a value. */
export type Method<Self> = (self: Self, args: readonly Value[], kwargs: Kwargs, runtime: Runtime) => Value;

/** A method that is yet to learn its name from a table. */
export type MethodEntry<Self> = (name: string) => Method<Self>;

export function method<Self, const Names extends readonly string[]>(
  parameters: Names,
  body: (self: Self, args: Bound<Names>, runtime: Runtime) => Value,
): MethodEntry<Self> {
  const bind = binder(parameters);
  return (name) => (self, args, kwargs, runtime) => body(self, bind(name, args, kwargs), runtime);
}

/** A method that takes its arguments as they come. */
export function variadic<Self>(body: Method<Self>): MethodEntry<Self> {
  return () => body;
}

/** A Map, so that no name in a template can reach a JavaScript prototype. */
export function methodTable<Self>(entries: Record<string, MethodEntry<Self>>): ReadonlyMap<string, Method<Self>> {
  return new Map(Object.entries(entries).map(([name, entry]) => [name, entry(name)]));
}

export function boundMethod<Self>(
  table: ReadonlyMap<string, Method<Self>>,
  self: Self,
  name: string,
): Callable | undefined {
  const found = table.get(name);
  return found && new Callable(name, (args, kwargs, runtime) => found(self, args, kwargs, runtime));
}

type Attributes = Readonly<Record<string, Value>>;

class HostRecord extends HostObject {
  private others: Attributes | undefined;

  constructor(
    readonly typeName: string,
    private readonly attributes: Attributes,
    construct: Callable | undefined,
    private readonly makeOthers: (() => Attributes) | undefined,
  ) {
    super();
    if (construct) this.call = construct.invoke;
  }

  attribute(name: string): Value | undefined {
    // Own keys only, so that no name in a template can reach a JavaScript prototype.
    if (Object.hasOwn(this.attributes, name)) return this.attributes[name];
    this.others ??= this.makeOthers?.();
    return this.others && Object.hasOwn(this.others, name) ? this.others[name] : undefined;
  }
}

/** With `construct`, the record can also be called, as a Python class can. `others` are made when one is asked for. */
export function hostRecord(
  typeName: string,
  attributes: Attributes,
  construct?: Callable,
  others?: () => Attributes,
): HostObject {
  return new HostRecord(typeName, attributes, construct, others);
}
