import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { impactOf, LIBRARY, staging } from './project.js';

const FINE_DOUBLED = staging('fine', 'fine * 2 as fine');
const ledger = (config = '', filter = 'days > 0', name = 'ledger') => ({
  [`models/${name}.sql`]: `{{ config(materialized='incremental', ${config}) }}select * from {{ ref('loans') }} {% if is_incremental() %}where ${filter}{% endif %}`,
});
const deployment = async (change, extra) => (await impactOf(change, extra)).deployment;

test('only the affected models are built', async () => {
  expect(await deployment(FINE_DOUBLED)).toEqual({
    commands: ['dbt build --select stg_loans loans income'],
    tables: [],
    leftBehind: [],
  });
});

test('a plus stands for everything downstream, when all of it is affected', async () => {
  const { commands } = await deployment(staging('select', 'select distinct'));
  expect(commands).toEqual(['dbt build --select stg_loans+']);
});

test('a reader that follows a rename is built although its data is the same', async () => {
  const late = { 'models/late.sql': LIBRARY['models/late.sql'].replace('where days', 'where age') };
  const { commands } = await deployment({ ...staging('days', 'days as age'), ...late });
  expect(commands).toEqual(['dbt build --select stg_loans loans late']);
});

test('the readers of an edited ephemeral model are built in its place', async () => {
  const ephemeral = (sql) => ({
    'models/loans.sql': `{{ config(materialized='ephemeral') }}${sql} from {{ ref('stg_loans') }}`,
  });
  const { commands } = await deployment(ephemeral('select *, 1 as one'), ephemeral('select *'));
  expect(commands).toEqual(['dbt build --select income late']);
});

test('a changed value leaves history outdated until a full refresh', async () => {
  const { commands, tables } = await deployment(FINE_DOUBLED, ledger());
  expect(commands).toEqual([
    expect.stringMatching(/^dbt build --select stg_loans loans (income ledger|ledger income) --full-refresh$/),
  ]);
  expect(tables).toMatchObject([{ name: 'ledger', history: 'outdated', refresh: 'needed' }]);
});

test.each([
  ['', 'ignore', 'needed'],
  ["on_schema_change='sync_all_columns'", 'sync_all_columns', 'needed'],
  ['full_refresh=false', 'ignore', 'refused'],
])('a new column under config(%s)', async (config, onSchemaChange, refresh) => {
  const { tables } = await deployment(staging('days', 'days, waived'), ledger(config));
  expect(tables).toMatchObject([{ added: ['waived'], history: 'current', onSchemaChange, refresh }]);
});

test('a model whose incremental branch alone changes is spared the refresh', async () => {
  const rebuilt = { 'models/rebuilt.sql': ledger()['models/ledger.sql'].replace('select *', 'select distinct *') };
  const { commands } = await deployment(
    { ...ledger('', 'days > 1'), ...rebuilt },
    { ...ledger(), ...ledger('', 'days > 0', 'rebuilt') },
  );
  expect(commands).toEqual(['dbt build --select rebuilt --full-refresh', 'dbt build --select ledger']);
});

test('a snapshot keeps its old history and is never refreshed', async () => {
  const config = "{{ config(strategy='check', unique_key='loan_id', check_cols='all') }}";
  const snapshot = {
    'snapshots/kept.sql': `{% snapshot kept %}${config}select * from {{ ref('loans') }}{% endsnapshot %}`,
  };
  const { commands, tables } = await deployment(FINE_DOUBLED, snapshot);
  expect(commands[0]).not.toContain('--full-refresh');
  expect(tables).toMatchObject([{ kind: 'snapshot', history: 'outdated', refresh: 'never' }]);
});

test('a seed with a new column needs a full refresh', async () => {
  const { commands } = await deployment({ 'seeds/members.csv': 'member_id,branch,age\n1,north,9\n2,south,8\n' });
  expect(commands).toEqual(['dbt build --select members --full-refresh']);
});

test('a deleted model leaves its table behind, and a broken change has no command', async () => {
  expect(await deployment({ 'models/late.sql': null })).toMatchObject({ commands: [], leftBehind: ['db.main.late'] });
  expect((await deployment(staging('fine', 'fine as fee'))).commands).toEqual([]);
});

test("a model's name stays one word in the shell", async () => {
  const name = "it's $(echo x)";
  const flags = 'flags: { require_resource_names_without_spaces: false }';
  const allowed = { 'dbt_project.yml': LIBRARY['dbt_project.yml'] + flags };
  const [command] = (await deployment({ [`models/${name}.sql`]: 'select 1 as a' }, allowed)).commands;
  const words = execFileSync('sh', ['-c', command.replace('dbt build', "printf '%s\\n'")], { encoding: 'utf8' });
  expect(words).toBe("--select\nfqn:it's?$(echo?x),resource_type:model\n");
});

test('new reads are those that the base did not make', async () => {
  const { newReads } = await impactOf({ 'models/late.sql': `${LIBRARY['models/late.sql']}\nand fine > 0` });
  expect(newReads).toEqual([
    { reader: 'model.library.late', asset: 'model.library.loans', column: 'fine', file: 'models/late.sql', line: 2 },
  ]);
});
