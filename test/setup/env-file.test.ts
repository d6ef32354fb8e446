import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { EnvFile } from '../../src/project/settings/env-file.js';
import { callisto } from '../support/commands.js';
import { folder, repository, write } from '../support/repository.js';
import { SHOP, under } from '../support/shop.js';

// `prune` refuses this before it does anything, which shows that the file was read.
const LINE = 'CALLISTO_KEEP_RUNS_DAYS=soon';
const wasRead = ({ cause }) => /CALLISTO_KEEP_RUNS_DAYS/.test(cause);
const prune = (dir: string, env = {}) => callisto(dir, ['prune'], env);
const variablesOf = (text: string) => new EnvFile({ CALLISTO_ENV_FILE: path.join(folder({ a: text }), 'a') }).read();

test.each([
  ['plain', `${LINE}\n`],
  ['a BOM and CRLF', `\ufeff${LINE}\r\nA=1\r\n`],
  ['CR alone', `A=1\r${LINE}\r`],
  ['export, quotes and comments', '# days\nexport CALLISTO_KEEP_RUNS_DAYS = "soon" # or so\n'],
  ['indents, lines of spaces and a last comment', `A=1\n  \n  # days\n\t${LINE}\n# PORT=3000`],
  ['a key on several lines', `KEY="-----BEGIN\nabc==\n-----END"\n${LINE}`],
])('a file with %s is read', (_, text) => {
  expect(variablesOf(text)).toMatchObject({ CALLISTO_KEEP_RUNS_DAYS: 'soon' });
});

test('the environment wins over the file', async () => {
  expect(wasRead(await prune(folder({ '.env': LINE }), { CALLISTO_KEEP_RUNS_DAYS: '400' }))).toBe(false);
});

test('a stray line hides no variable, and is not quoted', async () => {
  const { status, stderr } = await prune(folder({ '.env': `half of a secret\n${LINE}\n` }));
  // Newer releases of Node pass over the line.
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(/not NAME=value|KEEP_RUNS_DAYS/) });
  expect(stderr).not.toContain('half of');
});

test("a stray line that hides nothing of Callisto's is no mistake", () => {
  expect(variablesOf(`${LINE}\nset -a\nOTHER=1\n`)).toMatchObject({ CALLISTO_KEEP_RUNS_DAYS: 'soon' });
});

test('UTF-16 and a missing file that was asked for are named as the cause', async () => {
  expect((await prune(folder({ '.env': Buffer.from(`\ufeff${LINE}`, 'utf16le') }))).cause).toMatch(
    /\.env.*save it as UTF-8/,
  );
  expect((await prune(folder(), { CALLISTO_ENV_FILE: 'prod.env' })).cause).toMatch(/prod\.env, which does not exist/);
});

const LIKE_A_REPOSITORY = { HEAD: 'ref: refs/heads/main\n', 'objects/keep': '', 'refs/keep': '' };
const linked = (dir: string) => (fs.symlinkSync('ci.env', path.join(dir, '.env')), dir);

test.each([
  ['git tracks it', () => repository({ ...under('transform', SHOP), '.env': LINE })],
  ['git tracks it', () => linked(repository({ 'ci.env': LINE }))],
  ['git tracks it', () => path.join(repository(under('etl', { ...LIKE_A_REPOSITORY, '.env': LINE })), 'etl')],
  ['git cannot say whether it is tracked', () => write(repository({ '.env': LINE }), { '.git/index': 'damaged' })],
  ['it is inside a dbt project', () => folder({ ...SHOP, '.env': LINE })],
  ['it is inside a dbt project', () => path.join(folder({ ...SHOP, 'models/.env': LINE }), 'models')],
])('a file is left alone, with a warning, when %s, unless it is asked for', async (reason, make) => {
  const dir = make();
  const result = await prune(dir);
  expect([wasRead(result), result.stderr]).toEqual([false, expect.stringContaining(`was not read, as ${reason}`)]);
  expect(wasRead(await prune(dir, { CALLISTO_ENV_FILE: '.env' }))).toBe(true);
});

test("a project's own .env and a virtual environment pass without a word", async () => {
  for (const files of [{ ...SHOP, '.env': 'DBT_USER=me' }, { '.env/pyvenv.cfg': '' }])
    expect(await callisto(folder(files), ['setup', 'snowflake'])).toMatchObject({ status: 0, stderr: '' });
});

test("at a monorepo's root, an untracked file is read only if it is Callisto's", async () => {
  const monorepo = (text: string) => write(repository(under('transform', SHOP)), { '.env': text });
  expect(wasRead(await prune(monorepo(`DATABASE_URL=postgres://db\n${LINE}`)))).toBe(true);
  const foreign = monorepo('source ../shared.env\nWEBHOOK_SECRET=of-the-shop\nLOG_LEVEL=DEBUG\n');
  expect(await callisto(foreign, ['setup', 'snowflake'])).toMatchObject({ status: 0, stderr: '' });
  expect((await callisto(foreign, ['serve'])).cause).toMatch(/No GitHub App is set up here/);
  expect(
    await callisto(foreign, ['setup', 'github', '--no-open', '--url', 'https://callisto.acme.test']),
  ).toMatchObject({
    status: 2,
    cause: expect.stringMatching(/another program's.*folder of its own/),
  });
});

test.each(['CALLISTO_SLACK_CHANNELS=#data', 'export WEBHOOK_SECRET=open#sesame'])(
  '%s is not cut short',
  async (line) => {
    const { status, stderr } = await prune(folder({ '.env': line }));
    expect([status, stderr]).toEqual([2, expect.stringMatching(/(CHANNELS|SECRET) in .* single quotes/)]);
    expect(stderr).not.toMatch(/open|sesame/);
    expect(wasRead(await prune(folder({ '.env': `${line.replace(/=(.*)/, "='$1'")}\n${LINE} # days` })))).toBe(true);
  },
);

test('every command reads it, by the same rule', async () => {
  const dir = write(repository(under('transform', SHOP)), { '.env': Buffer.from([0xff]) });
  for (const command of ['prune', 'impact', 'lineage', 'replay', 'index', 'init'])
    expect(await callisto(dir, [command])).toMatchObject({ status: 2, cause: expect.stringMatching(/\.env.*UTF-8/) });
});

test('impact uses the data folder that the file names, from beside a checkout', async () => {
  const dir = folder({ '.env': 'CALLISTO_DATA_DIR=data' });
  fs.cpSync(repository(SHOP), path.join(dir, 'shop'), { recursive: true });
  const env = { CALLISTO_DATA_DIR: undefined, XDG_DATA_HOME: folder() };
  expect(await callisto(dir, ['impact', '--project', 'shop'], env)).toMatchObject({ status: 0, stderr: '' });
  expect([fs.existsSync(path.join(dir, 'data')), fs.readdirSync(env.XDG_DATA_HOME)]).toEqual([true, []]);
});

test('a file above the analysed project, in a copy that has no .git, is left alone', async () => {
  const dir = folder({ ...under('transform', SHOP), '.env': 'CALLISTO_DATA_DIR=data' });
  const env = { CALLISTO_DATA_DIR: undefined, XDG_DATA_HOME: folder() };
  const { status, stderr } = await callisto(dir, ['lineage', '--project', 'transform'], env);
  expect([status, stderr]).toEqual([0, expect.stringContaining('may have come with the project')]);
  expect(fs.existsSync(path.join(dir, 'data'))).toBe(false);
});
