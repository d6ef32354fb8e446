import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { parseSettings } from '../../src/project/settings/parse.js';
import { DEFAULT_SETTINGS } from '../../src/project/settings/schema.js';
import { readJsonSchema } from '../../src/setup/init.js';
import { parse } from 'yaml';
import { callisto, callistoJson } from '../support/commands.js';
import { folder, repository, write } from '../support/repository.js';
import { SHOP, under } from '../support/shop.js';

const read = (dir: string, name = '.callisto.yml') => fs.readFileSync(path.join(dir, name), 'utf8');

test('it writes every setting at its default, each under a comment, at the root', async () => {
  const dir = repository({ ...under('transform', SHOP), ...under('finance', SHOP) });
  expect(await callistoJson(path.join(dir, 'transform'), ['init'])).toEqual({
    file: path.join(dir, '.callisto.yml'),
    created: true,
    projects: ['finance', 'transform'],
  });
  const text = read(dir);
  expect(Object.keys(parse(text))).toEqual(expect.arrayContaining(Object.keys(DEFAULT_SETTINGS)));
  const projects = ['.', 'finance', 'transform'].map((dir) => ({ dir, target: {}, vars: {}, env: {} }));
  expect(parseSettings('.callisto.yml', text)).toEqual({ settings: { ...DEFAULT_SETTINGS, projects } });
  const lines = text
    .split('\n')
    .filter((line) => !/^ {4}target:/.test(line))
    .map((line) => line.trim());
  expect(lines.filter((line, at) => /^\w/.test(line) && !lines[at - 1].startsWith('# '))).toEqual([]);
  const filled = text.replace(/^vars:.*/m, '$&\n  region: eu').replace(/^projects:.*/m, '$&\n  - other');
  expect(parseSettings('.callisto.yml', filled).settings).toMatchObject({
    vars: { region: 'eu' },
    projects: [{ dir: 'other' }, ...projects],
  });
});

test.each(['.callisto.yml', '.callisto.yaml'])('%s is never replaced, even when the schema is', async (name) => {
  const dir = repository({ ...SHOP, [name]: 'dialect: duckdb\n', '.callisto.schema.json': '{}' });
  expect(await callisto(dir, ['init'])).toMatchObject({ status: 2, cause: expect.stringMatching(/left as it is/) });
  expect((await callisto(dir, ['init', '--schema'])).stdout).toContain('# yaml-language-server');
  expect([read(dir, name), read(dir, '.callisto.schema.json')]).toEqual(['dialect: duckdb\n', readJsonSchema()]);
});

test('with --schema, a new file points editors at it, before the first commit too', async () => {
  const dir = write(repository(), SHOP);
  expect((await callisto(dir, ['init', '--schema'])).status).toBe(0);
  expect(read(dir, /^# yaml-language-server: \$schema=(.*)/.exec(read(dir))[1])).toBe(readJsonSchema());
});

test('it writes through no link', async () => {
  const elsewhere = folder({ kept: 'mine' });
  const dir = repository({ ...SHOP, '.callisto.yml': { link: path.join(elsewhere, 'new') } });
  expect((await callisto(dir, ['init'])).status).toBe(2);
  write(dir, { '.callisto.yml': null, '.callisto.schema.json': { link: path.join(elsewhere, 'kept') } });
  expect((await callisto(dir, ['init', '--schema'])).status).toBe(0);
  expect([fs.readdirSync(elsewhere), read(elsewhere, 'kept')]).toEqual([['kept'], 'mine']);
});

test.each([
  [() => repository({ 'README.md': '' }), /holds no dbt_project\.yml/],
  [() => folder(SHOP), /not a git repository/],
])('the wrong folder gets no file', async (make, cause) => {
  const dir = make();
  expect(await callisto(dir, ['init'])).toMatchObject({ status: 2, cause: expect.stringMatching(cause) });
  expect(fs.readdirSync(dir)).not.toContain('.callisto.yml');
});
