import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { readDatadogConfig } from '../../src/connectors/datadog/config.js';
import { readModelConfig } from '../../src/connectors/model/config.js';
import { readConfig as readSnowflakeConfig } from '../../src/connectors/snowflake/config.js';
import { parseSettings } from '../../src/project/settings/parse.js';
import { DEFAULT_SETTINGS } from '../../src/project/settings/schema.js';
import { readSlackConfig } from '../../src/slack/config.js';
import { DIALECTS } from '../../src/sql/index.js';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));
const read = (file: string) => fs.readFileSync(ROOT + file, 'utf8');
const [SETTINGS, VARIABLES] = read('docs/settings.md').split('## Environment variables');
const SOURCES = fs
  .readdirSync(`${ROOT}src`, { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => [file, read(`src/${file}`)]);

test('it lists every setting with its default, and its example is valid', () => {
  const leaves = (value, path) =>
    typeof value === 'object' && Object.keys(value).length > 0
      ? Object.entries(value).flatMap(([key, inner]) => leaves(inner, [...path, key]))
      : [[path.join('.'), typeof value === 'string' ? value : JSON.stringify(value)]];
  const rows = [...SETTINGS.matchAll(/^\| `([^`]+)` +\| `([^`]+)`/gm)].map(([, key, fallback]) => [key, fallback]);
  expect(rows).toEqual(leaves(DEFAULT_SETTINGS, []));
  for (const dialect of DIALECTS) expect(SETTINGS).toContain(`\`${dialect}\``);
  expect(parseSettings('.callisto.yml', /```yaml\n([^`]+)```/.exec(SETTINGS)[1])).toHaveProperty('settings');
});

/** The ways in which the source spells a variable out. */
const SPELLINGS = [
  /\b(CALLISTO_\w*[A-Z])\b/g,
  /\benv(?:\.|\[')([A-Z][A-Z_]+)/g,
  /\{([A-Z_, ]+)\} = (?:process\.)?env\b/g,
];
/** In a file that is handed the environment: the keys of a schema, and the names given to a reader. */
const IN_READERS = [/^ +([A-Z][A-Z_]+): z\b/gm, /\bread\('([A-Z_]+)'\)/g];

/** The files that put names together. Each is run, to see what it looks up. */
const COMPOSERS = {
  'connectors/datadog/config.ts': () =>
    lookedUp(readDatadogConfig, { CALLISTO_DATADOG_API_KEY: 'a', CALLISTO_DATADOG_APP_KEY: 'b' }),
  'connectors/model/config.ts': () =>
    lookedUp(readModelConfig, {
      CALLISTO_MODEL: 'm',
      CALLISTO_MODEL_PROVIDER: 'anthropic',
      CALLISTO_MODEL_API_KEY: 'k',
    }),
  'connectors/snowflake/config.ts': () =>
    lookedUp((env) => readSnowflakeConfig(env).credentials(), {
      CALLISTO_SNOWFLAKE_ACCOUNT: 'a',
      CALLISTO_SNOWFLAKE_USER: 'u',
      CALLISTO_SNOWFLAKE_TOKEN: 't',
    }),
  'slack/config.ts': () => lookedUp(readSlackConfig, {}),
};

function lookedUp(reader, env): string[] {
  const names = [];
  reader(new Proxy(env, { get: (_, name) => (names.push(name), env[name]) }));
  return names;
}

test('it lists every environment variable that the source reads, and no other', () => {
  const composing = SOURCES.filter(([, text]) => /CALLISTO_\w*(\$\{|_')/.test(text)).map(([file]) => file);
  expect(composing.sort()).toEqual(Object.keys(COMPOSERS));
  const spelt = SOURCES.flatMap(([, text]) =>
    [...SPELLINGS, ...(text.includes('ProcessEnv') ? IN_READERS : [])].flatMap((pattern) =>
      [...text.matchAll(pattern)].flatMap(([, names]) => names.match(/\w+/g)),
    ),
  );
  // Git's own are only passed on to it.
  const used = [...spelt, ...Object.values(COMPOSERS).flatMap((names) => names())].filter(
    (name) => !name.startsWith('GIT_'),
  );
  const listed = [...VARIABLES.matchAll(/`([A-Z][A-Z_]+)`/g)].map(([, name]) => name);
  expect([...new Set(listed)].sort()).toEqual([...new Set(used)].sort());
});
