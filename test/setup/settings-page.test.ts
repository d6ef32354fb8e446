import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { parseSettings } from '../../src/project/settings/parse.js';
import { DEFAULT_SETTINGS } from '../../src/project/settings/schema.js';
import { ALL_VARIABLES } from '../../src/secrets/index.js';
import { DIALECTS } from '../../src/sql/index.js';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));
const read = (file: string) => fs.readFileSync(ROOT + file, 'utf8');
const [SETTINGS, VARIABLES] = read('docs/settings.md').split('## Environment variables');
const SOURCES = fs
  .readdirSync(`${ROOT}src`, { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => read(`src/${file}`));

test('it lists every setting with its default, and its example is valid', () => {
  const leaves = (value, path) =>
    typeof value === 'object' && Object.keys(value).length > 0
      ? Object.entries(value).flatMap(([key, inner]) => leaves(inner, [...path, key]))
      : [[path.join('.'), typeof value === 'string' ? value : JSON.stringify(value)]];
  const rows = [...SETTINGS.matchAll(/^\| `([^`]+)` +\| `([^`]+)`/gm)].map(([, key, fallback]) => [key, fallback]);
  expect(rows).toEqual(leaves(DEFAULT_SETTINGS, []).filter(([key]) => key !== 'target'));
  for (const dialect of DIALECTS) expect(SETTINGS).toContain(`\`${dialect}\``);
  expect(parseSettings('.callisto.yml', /```yaml\n([^`]+)```/.exec(SETTINGS)[1])).toHaveProperty('settings');
});

test('it lists every environment variable of the schema, and no other', () => {
  const listed = [...VARIABLES.matchAll(/`([A-Z][A-Z_]+)`/g)].map(([, name]) => name);
  expect([...new Set(listed)].sort()).toEqual(ALL_VARIABLES.toSorted());
});

test('the source names no variable that the schema lacks', () => {
  const named = SOURCES.flatMap((text) => text.match(/\bCALLISTO_\w*[A-Z]\b/g) ?? []);
  expect(named.filter((name) => !ALL_VARIABLES.includes(name))).toEqual([]);
});
