import { charge } from '../budget.js';
import { fail } from '../errors.js';
import { asMapping } from '../values/collections.js';
import { convert, formatValue } from '../values/format.js';
import { indexOrName } from '../values/numbers.js';
import { replaceEach } from '../values/text.js';
import type { Value } from '../values/value.js';

const FIELD = /\{\{|\}\}|\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}|[{}]/g;
const FIELD_PARTS = /^\{([^.[!:]*)((?:\.[^.[!:]+|\[[^\]]+\])*)(?:!([rsa]))?(?::([^]*))?\}$/;

/** Python's `str.format`. `step` follows one `.name` or `[key]` of a field. */
export function formatFields(
  template: string,
  args: readonly Value[],
  named: Value,
  step: (owner: Value, key: Value) => Value,
): string {
  let automatic = 0;
  const fill = (field: string): string => {
    if (field === '{{' || field === '}}') return field.charAt(0);
    charge(10 + field.length);
    const [, head = '', path = '', conversion, spec = ''] =
      FIELD_PARTS.exec(field) ?? fail(`Bad field '${field}' in a format string. Double a brace to print it`);
    const key = head === '' ? automatic++ : indexOrName(head);
    let value = typeof key === 'number' ? args[key] : asMapping(named)?.get(key);
    if (value === undefined) fail(`The format string needs the argument '${key}'`);
    for (const [, name, index = ''] of path.matchAll(/\.([^.[]+)|\[([^\]]+)\]/g))
      value = step(value, name ?? indexOrName(index));
    return formatValue(conversion ? convert(value, conversion) : value, replaceEach(spec, FIELD, fill));
  };
  return replaceEach(template, FIELD, fill);
}
