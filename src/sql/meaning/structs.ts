/**
 * A field's fingerprint is that of its struct with every other field left out. Whatever picked the struct stays in it, so
 * `any_value(t).a` does not depend on `t.b`, and is still not `any_value(t.a)`.
 */
import { type Carrier, type HeadOf, pathInto } from '../structs/calls.js';
import type { Pruned, Pruner, Value } from './value.js';

export const headOfValue: HeadOf<Value> = ({ text, call }) => text ?? (call ? `${call.name}(` : '');

/** One struct may be reached in many ways. */
export function remembered(prune: Pruner): Pruner {
  const known = new Map<string, Pruned | undefined>();
  return (path) => {
    const key = JSON.stringify(path);
    if (!known.has(key)) known.set(key, prune(path));
    return known.get(key);
  };
}

/** `whole`, which `make` gives from `parts`, with the means to prune it where the parts that it carries can be. */
export function carrying(
  whole: Value,
  parts: readonly Value[],
  carrier: Carrier,
  make: (parts: readonly Value[]) => Value,
): Value {
  const { carried, compares } = carrier;
  if (compares || carried.length === 0 || !carried.every((index) => parts[index]?.prune)) return whole;
  const prune: Pruner = (path) => {
    const inner = pathInto(carrier, path);
    const pruned = new Map(carried.map((index) => [index, inner && parts[index]?.prune?.(inner)]));
    const [layout, ...others] = [...pruned.values()].map((each) => each?.layout);
    if (layout === undefined || others.some((other) => other !== layout)) return undefined;
    return { value: make(parts.map((part, index) => pruned.get(index)?.value ?? part)), layout };
  };
  return { ...whole, prune: remembered(prune) };
}

/** `make(value)`, for a `make` that passes a struct on as it is, or takes the part of it that `takes` says. */
export function passing(value: Value, make: (value: Value) => Value, takes?: Carrier['takes']): Value {
  if (!value.prune) return make(value);
  return carrying(make(value), [value], { carried: [0], takes }, ([part = value]) => passing(part, make, takes));
}
