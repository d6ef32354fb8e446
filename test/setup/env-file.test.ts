import path from 'node:path';
import { expect, test } from '@jest/globals';
import { createProgram } from '../../src/cli/program.js';
import { callisto } from '../support/cli.js';
import { folder, repository, write } from '../support/repository.js';
import { SHOP, under } from '../support/shop.js';

// `prune` refuses this before it does anything, which shows that the file was read.
const LINE = 'CALLISTO_KEEP_RUNS_DAYS=soon';
const wasRead = ({ cause }) => /CALLISTO_KEEP_RUNS_DAYS/.test(cause);
const prune = (dir: string, env = {}) => callisto(dir, ['prune'], env);

test.each([
  ['plain', `${LINE}\n`],
  ['a BOM and CRLF', `\ufeff${LINE}\r\nA=1\r\n`],
  ['CR alone', `A=1\r${LINE}\r`],
  ['export, quotes and comments', '# days\nexport CALLISTO_KEEP_RUNS_DAYS = "soon" # or so\n'],
  ['indents, lines of spaces and a last comment', `A=1\n  \n  # days\n\t${LINE}\n# PORT=3000`],
  ['a key on several lines', `KEY="-----BEGIN\nabc==\n-----END"\n${LINE}`],
])('a file with %s is read', (_, text) => {
  expect(wasRead(prune(folder({ '.env': text })))).toBe(true);
});

test('the environment wins over the file', () => {
  expect(wasRead(prune(folder({ '.env': LINE }), { CALLISTO_KEEP_RUNS_DAYS: '400' }))).toBe(false);
});

test('a stray line hides no variable, and is not quoted', () => {
  const { status, stderr } = prune(folder({ '.env': `half of a secret\n${LINE}\n` }));
  // Newer releases of Node pass over the line.
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(/not NAME=value|KEEP_RUNS_DAYS/) });
  expect(stderr).not.toContain('half of');
});

test('UTF-16 and a missing file that was asked for are named as the cause', () => {
  expect(prune(folder({ '.env': Buffer.from(`\ufeff${LINE}`, 'utf16le') })).cause).toMatch(/\.env.*save it as UTF-8/);
  expect(prune(folder(), { CALLISTO_ENV_FILE: 'prod.env' }).cause).toMatch(/prod\.env, which does not exist/);
});

test.each([
  ['git tracks it', () => repository({ ...under('transform', SHOP), '.env': LINE })],
  ['git cannot say whether it is tracked', () => write(repository({ '.env': LINE }), { '.git/index': 'damaged' })],
  ['it is inside a dbt project', () => folder({ ...SHOP, '.env': LINE })],
  ['it is inside a dbt project', () => path.join(folder({ ...SHOP, 'models/.env': LINE }), 'models')],
])('a file is left alone, with a warning, when %s, unless it is asked for', (reason, make) => {
  const dir = make();
  const result = prune(dir);
  expect([wasRead(result), result.stderr]).toEqual([false, expect.stringContaining(`was not read, as ${reason}`)]);
  expect(wasRead(prune(dir, { CALLISTO_ENV_FILE: '.env' }))).toBe(true);
});

test("a project's own .env and a virtual environment pass without a word", () => {
  for (const files of [{ ...SHOP, '.env': 'DBT_USER=me' }, { '.env/pyvenv.cfg': '' }])
    expect(callisto(folder(files), ['setup', 'snowflake'])).toMatchObject({ status: 0, stderr: '' });
});

test("at a monorepo's root, an untracked file is read only if it is Callisto's", () => {
  const monorepo = (text: string) => write(repository(under('transform', SHOP)), { '.env': text });
  expect(wasRead(prune(monorepo(`DATABASE_URL=postgres://db\n${LINE}`)))).toBe(true);
  const foreign = monorepo('source ../shared.env\nWEBHOOK_SECRET=of-the-shop\nLOG_LEVEL=DEBUG\n');
  expect(callisto(foreign, ['setup', 'snowflake'])).toMatchObject({ status: 0, stderr: '' });
  expect(callisto(foreign, ['serve']).cause).toMatch(/No GitHub App is set up here/);
  expect(callisto(foreign, ['setup', 'github', '--no-open', '--url', 'https://callisto.acme.test'])).toMatchObject({
    status: 2,
    cause: expect.stringMatching(/another program's.*folder of its own/),
  });
});

test.each(['CALLISTO_SLACK_CHANNELS=#data', 'export WEBHOOK_SECRET=open#sesame'])('%s is not cut short', (line) => {
  const { status, stderr } = prune(folder({ '.env': line }));
  expect([status, stderr]).toEqual([2, expect.stringMatching(/(CHANNELS|SECRET) in .* single quotes/)]);
  expect(stderr).not.toMatch(/open|sesame/);
  expect(wasRead(prune(folder({ '.env': `${line.replace(/=(.*)/, "='$1'")}\n${LINE} # days` })))).toBe(true);
});

test("only the operator's commands read it", () => {
  const readers = createProgram().commands.filter((command) => command.helpGroup().includes('.env'));
  expect(readers.map((command) => command.name()).join(' ')).toBe(
    'setup serve doctor sync ingest backup restore prune',
  );
  const dir = write(repository(under('transform', SHOP)), { '.env': Buffer.from([0xff]) });
  expect(prune(dir).cause).toMatch(/UTF-8/);
  for (const command of ['impact', 'lineage', 'replay', 'index', 'init'])
    expect(callisto(dir, [command])).toMatchObject({ status: 0, stderr: '' });
});
