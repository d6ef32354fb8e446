import fs from 'node:fs';
import { expect, test } from '@jest/globals';
import { progressLine } from '../../src/cli/progress.js';
import * as built from '../support/cli.js';
import { callisto, createProgram } from '../support/commands.js';
import { folder, repository, write } from '../support/repository.js';
import { SHOP, under } from '../support/shop.js';

const dir = repository({
  ...SHOP,
  'docs/index.md': '',
  '.gitignore': 'scratch',
  'bad.yml': 'vars: {}\ndialekt: duckdb',
  'escape.yml': '"\\e[2J": 1',
  'cut.json': '{\n"nodes": {},\n}',
  'list.json': '[]',
});
write(dir, under('scratch', SHOP));

test.each([
  [[], /name one of the commands/],
  [['impcat'], /unknown command 'impcat'.*Did you mean impact/],
  [['impact', '--bse', 'main'], /unknown option '--bse'.*Did you mean --base/],
  [['impact', '--fail-on', 'red'], /'red' is invalid.*breaking, changes-data/],
  [['lineage', '--format', 'markdown'], /'markdown' is invalid.*terminal, json/],
  [['impact', '--base', 'nope'], /Unknown revision "nope"/],
  [['impact', '--head=--all'], /Unknown revision "--all"/],
  [['impact', '--project', 'docs'], /No dbt project in .*docs.*--project/],
  [['lineage', '--project', 'docs'], /No dbt project in .*docs.*--project/],
  [['lineage', '--project', 'nowhere'], /nowhere is not a folder/],
  [['impact', '--project', 'scratch'], /Git ignores .*scratch/],
  [['impact', '--project', folder(SHOP)], /not a git repository/],
  [['lineage', '--config', 'nowhere.yml'], /Cannot read nowhere\.yml.*--config/],
  [['impact', '--config', 'bad.yml'], /bad\.yml:2: Unknown setting "dialekt"\. Did you mean "dialect"\?/],
  [['impact', '--config', 'escape.yml'], /Unknown setting "\\x1b\[2J"/],
  [['impact', '--catalog', 'cut.json'], /cut\.json:3: Invalid JSON/],
  [['lineage', '--manifest', 'list.json'], /list\.json: .*manifest\.json/],
  [['lineage', '--data-dir', 'bad.yml'], /Cannot keep data in .*bad\.yml/],
  [['lineage', 'odrers'], /named "odrers"\. Did you mean orders\?/],
  [['lineage', 'orders.amont'], /No column "amont" is known in orders\. Did you mean amount\?/],
  [['lineage', 'revenu.total'], /Did you mean revenue\.total\?/],
])('%j exits with 2 and names the cause last', async (args, cause) => {
  expect(await callisto(dir, args)).toMatchObject({ status: 2, stdout: '', cause: expect.stringMatching(cause) });
});

test('the process itself ends with that status', () => {
  expect(built.callisto(dir, ['impact', '--base', 'nope'])).toMatchObject({ status: 2, stdout: '' });
});

test('help goes to standard output, with examples', () => {
  expect(built.callisto(dir, ['impact', '--help'])).toMatchObject({
    status: 0,
    stderr: '',
    stdout: expect.stringContaining('Examples:'),
  });
});

test('docs/cli.md names every command and option', () => {
  const page = fs.readFileSync(new URL('../../docs/cli.md', import.meta.url), 'utf8');
  const namesIn = (command) => [...command.options.map(({ long }) => long), ...command.commands.flatMap(namesIn)];
  const names = createProgram().commands.flatMap((command) => [`callisto ${command.name()}`, ...namesIn(command)]);
  expect(names).toEqual(expect.arrayContaining(['--fail-on', '--org']));
  const firstCells = page.match(/^\| [^|]+/gm).join();
  expect(names.filter((name) => !firstCells.includes(`\`${name}`))).toEqual([]);
});

test.each([
  [true, '\r\x1b[Kmodels 3/9 (merge base)\r\x1b[K'],
  [false, ''],
])('progress is drawn and erased on a terminal alone (%s)', (isTTY, expected) => {
  process.env.TERM = 'xterm';
  let written = '';
  const line = progressLine({ isTTY, write: (text) => (written += text) });
  line.update({ side: 'base', stage: 'models', done: 3, total: 9 });
  line.clear();
  expect(written).toBe(expected);
});
