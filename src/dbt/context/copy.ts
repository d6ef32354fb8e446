import { Dict, Float, Namespace, Tuple, type Value } from '../../jinja/index.js';

/** Makes a fresh copy of a value each time it is called. */
export type Copier = () => Value;

/** Only for plain data in which no container appears twice. Anything else gives `undefined`. */
export function copierOf(value: Value, seen = new Set<Value>()): Copier | undefined {
  if (typeof value !== 'object' || value === null || value instanceof Float) return () => value;
  if (seen.has(value)) return undefined;
  seen.add(value);
  const each = <Key>(entries: Iterable<readonly [Key, Value]>) => {
    const copiers: (readonly [Key, Copier])[] = [];
    for (const [key, item] of entries) {
      const copier = copierOf(item, seen);
      if (!copier) return undefined;
      copiers.push([key, copier]);
    }
    return copiers;
  };
  if (Array.isArray(value) || value instanceof Tuple) {
    const isList = Array.isArray(value);
    const items = each((isList ? value : value.items).entries());
    if (!items) return undefined;
    const list = () => items.map(([, copy]) => copy());
    return isList ? list : () => new Tuple(list());
  }
  if (value instanceof Dict) {
    const entries = each(value.entries());
    return entries && (() => new Dict(entries.map(([key, copy]) => [key, copy()])));
  }
  const attributes = value instanceof Namespace ? each(value.attributes) : undefined;
  if (!attributes) return undefined;
  return () => {
    const namespace = new Namespace();
    for (const [name, copy] of attributes) namespace.attributes.set(name, copy());
    return namespace;
  };
}
