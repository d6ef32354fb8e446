import { hash } from 'node:crypto';
import { fromJson, repr, toText } from '../../jinja/index.js';
import { toValue } from '../context/values.js';
import { entriesOf, isData, listOf, type Data } from '../project/data.js';
import type { Node } from '../project/node.js';

export interface TestCall {
  readonly namespace?: string;
  readonly name: string;
  readonly args: Data;
}

const pythonText = (value: unknown) => (typeof value === 'string' ? value : toText(toValue(value)));
const sorted = (data: unknown) => entriesOf(data).sort(([a], [b]) => (a < b ? -1 : 1));

/** The name that dbt gives a generic test, such as `not_null_orders_id`. */
export function testName({ namespace, name, args }: TestCall, node: Node): string {
  const words = sorted(args)
    .filter(([key]) => key !== 'model')
    .flatMap(([, value]) =>
      isData(value) ? entriesOf(value).map(([, item]) => item) : value === null ? [null] : listOf(value),
    )
    .map((value) => pythonText(value).replace(/\W+/g, '_'));
  const target = node.sourceName ? [`source_${name}`, node.sourceName, node.name] : [name, node.name];
  return [
    ...(namespace ? [namespace] : []),
    ...target,
    ...(node.version ? [`v${node.version}`] : []),
    words.join('__'),
  ].join('_');
}

function hashable(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(hashable).join(', ')}]`;
  if (isData(value))
    return `{${sorted(value)
      .map(([key, item]) => `${hashable(key)}: ${hashable(item)}`)
      .join(', ')}}`;
  const text = pythonText(value);
  return /^[\w ]*$/.test(text) ? `'${text}'` : repr(fromJson(text));
}

export function modelArgument({ sourceName, name, version }: Node): string {
  const call = sourceName
    ? `source('${sourceName}', '${name}')`
    : `ref('${name}'${version ? `, version='${version}'` : ''})`;
  return `{{ get_where_subquery(${call}) }}`;
}

/** dbt's `unique_id`, which ends in a digest of the arguments. */
export function testId(call: TestCall, name: string, node: Node, packageName: string): string {
  const metadata = {
    kwargs: { ...call.args, model: modelArgument(node) },
    name: call.name,
    namespace: call.namespace ?? null,
  };
  return `test.${packageName}.${name}.${hash('md5', name + hashable(metadata)).slice(-10)}`;
}
