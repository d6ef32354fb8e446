import { expect, test } from '@jest/globals';
import Ajv from 'ajv';
import { stringify } from 'yaml';
import { parseSettings } from '../../src/project/settings/parse.js';
import { DEFAULT_SETTINGS, SETTINGS } from '../../src/project/settings/schema.js';
import { readJsonSchema } from '../../src/setup/init.js';
import { DIALECTS } from '../../src/sql/index.js';

const schema = JSON.parse(readJsonSchema());
const validate = new Ajv({ allowUnionTypes: true, strictTypes: false }).compile(schema);
const parses = (data) => 'settings' in parseSettings('.callisto.yml', stringify(data));

const entries = (node, path = []) => [
  [path, node],
  ...Object.entries(node.properties ?? {}).flatMap(([key, inner]) => entries(inner, [...path, key])),
];
const at = (path, value) => path.reduceRight((inner, key) => ({ [key]: inner }), value);
const defaults = (node) =>
  node.properties
    ? Object.fromEntries(Object.entries(node.properties).map(([key, inner]) => [key, defaults(inner)]))
    : node.default;

/** Every key that the parser declares, whether or not it has a default. */
function declaredKeys({ def }, path = []) {
  if (def.type === 'pipe') return declaredKeys(def.out, path);
  if (def.type === 'array') return declaredKeys(def.element, path);
  return Object.entries(def.shape ?? {}).flatMap(([key, inner]) => [
    [...path, key].join('.'),
    ...declaredKeys(inner, [...path, key]),
  ]);
}
const resolved = (node) => (node.$ref ? schema.properties[node.$ref.split('/').at(-1)] : node);
const describedKeys = (node, path = []) =>
  Object.entries(resolved(node.items ?? node).properties ?? {}).flatMap(([key, inner]) => [
    [...path, key].join('.'),
    ...describedKeys(inner, [...path, key]),
  ]);

const WORDS = [...DIALECTS, 'success', 'neutral', 'failure', 'write', 'anyone', 'word', '', ' '];
const TEXTS = [
  '@acme/finance',
  'a/b/c',
  'a b',
  '/abs',
  'C:\\x',
  '../up',
  'a\\..\\b',
  'a..b',
  'https://bi.test/1',
  'ftp://bi.test',
];
const SCALARS = [null, true, false, 0, 1.5, ...WORDS, ...TEXTS];
const VALUES = [...SCALARS, [], {}].flatMap((value) => [value, [value], { key: value }]);

test('it has the keys and defaults of the parser', () => {
  expect(describedKeys(schema)).toEqual(declaredKeys(SETTINGS));
  expect(defaults(schema)).toEqual(DEFAULT_SETTINGS);
});

test.each(entries(schema).map(([path, node]) => [path.join('.'), path, node]))(
  'both judge "%s" alike',
  (name, path, node) => {
    const offered = [...(node.enum ?? []), ...(node.examples ?? [])].map((value) => at(path, value));
    expect(offered.filter((data) => !validate(data) || !parses(data))).toEqual([]);
    // Only the parser knows the time zones.
    const values = name === 'timezone' ? VALUES.filter((value) => typeof value !== 'string' || !value.trim()) : VALUES;
    expect(values.map((value) => at(path, value)).filter((data) => validate(data) !== parses(data))).toEqual([]);
  },
);

test("both judge a reader's rule alike", () => {
  const keys = [...Object.keys(schema.properties.snowflake.properties.readers.items.properties), 'other'];
  const rules = [{}, { user: 'u' }, { name: 'n' }, { user: 'u', name: 'n' }].flatMap((rule) =>
    keys.flatMap((key) => VALUES.map((value) => ({ snowflake: { readers: [{ ...rule, [key]: value }] } }))),
  );
  expect(rules.filter(parses).length).toBeGreaterThan(100);
  expect(rules.filter((data) => validate(data) !== parses(data))).toEqual([]);
});
