import { expect, test } from '@jest/globals';
import { parseCodeOwners } from '../../src/project/code-owners.js';
import { renderComment, renderSuggestion } from '../../src/report/index.js';
import { parse } from './gfm.js';
import { impact } from './impacts.js';

function deploying(fields: object, commands = ['dbt build --select events+']) {
  const table = { id: 'e', name: 'events', kind: 'incremental', added: [], removed: [], history: 'current' } as const;
  const deployment = { commands, tables: [{ ...table, refresh: 'needed' as const, ...fields }], leftBehind: [] };
  const [open, folded] = renderComment(impact('changes-data', { deployment })).split('<details>');
  return { open, folded };
}

test.each([
  ['ignore', [], '`a` never arrives', false],
  ['ignore', ['b'], 'the run fails, as `b` is removed', true],
  ['fail', [], 'the run fails, as `a` is added', true],
  ['append_new_columns', ['b'], '`a` is added, null for existing rows; `b` stays', false],
  ['sync_all_columns', ['b'], '`a` is added, null for existing rows; `b` is dropped', false],
])('on_schema_change: %s, adding a and removing %j', (onSchemaChange, removed, fate, fails) => {
  const { open, folded } = deploying({ onSchemaChange, added: ['a'], removed });
  expect(folded).toContain(fate);
  expect(open.includes('`events` will fail')).toBe(fails);
});

test('mixed history is said in the open, and a refused refresh is explained', () => {
  const { open, folded } = deploying({ history: 'outdated', refresh: 'refused' });
  expect(open).toContain('`events` will mix rows');
  expect(folded).toContain('```sh\ndbt build --select events+\n```');
  expect(folded).toContain('`full_refresh: false`');
});

test.each([2000, 0])('a command with %d more models, or a control character, is left out whole', (count) => {
  expect(deploying({}, [`dbt build --select ${'model '.repeat(count) || '\n'}`]).folded).not.toContain('dbt build');
});

test.each(['```', '  a as b -- ```` @all'])('%j stays inside a suggestion', (replacement) => {
  const nodes = parse(renderSuggestion({ from: 'a', to: 'b', keepsBoth: true, replacement }));
  expect(nodes.filter(({ type }) => type === 'code')).toMatchObject([{ lang: 'suggestion', value: replacement }]);
});

test.each([
  ['models/a.sql', ['@shallow']],
  ['models/deep/a.sql', ['@all']],
  ['x/marts/y/a.sql', ['@acme/finance', 'bi@example.com']],
  ['Marts/a.sql', ['@all']],
  ['seeds/a.csv', []],
])('CODEOWNERS gives %s to %j', (file, owners) => {
  const lines = [
    '* @all',
    'models/* @shallow # not below',
    'marts/ @acme/finance bi@example.com',
    '/seeds',
    '*.sql nobody',
  ];
  expect(parseCodeOwners(lines.join('\r\n'))(file)).toEqual(owners);
});

test('a node that no selector can single out is named in place of the commands', () => {
  const deployment = { commands: [], unselectable: ['a,b'], tables: [], leftBehind: [] };
  const comment = renderComment(impact('changes-data', { deployment }));
  expect(comment).toContain('There is no command, as no dbt selector picks `a,b` without other nodes.');
});
