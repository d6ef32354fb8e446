import { Dict, Float, fromJson, type Value } from '../../jinja/index.js';
import { entriesOf, isData, wholeFloat } from '../project/data.js';

/** A fresh copy of YAML or config for a template, which may change it. */
export function toValue(data: unknown): Value {
  if (Array.isArray(data)) return data.map(toValue);
  if (isData(data)) return new Dict(entriesOf(data).map(([key, item]) => [key, toValue(item)]));
  const float = wholeFloat(data);
  return float === undefined ? fromJson(data ?? null) : new Float(float);
}

export function hasJinja(text: string): boolean {
  return /\{[{%#]/.test(text);
}
