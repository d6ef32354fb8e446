import { expect, test } from '@jest/globals';
import { grade, truthOf } from '../../bench/dbt/grade.mjs';

const [ID, FEE] = [
  ['id', 'INTEGER'],
  ['fee', 'INTEGER'],
];
const MODEL = 'model.shop.fees';
const run = (columns, rows, more = {}) => ({
  errors: [],
  failedTests: [],
  nodes: { 'db.mart.fees': MODEL },
  relations: { 'db.mart.fees': { columns, rows: rows.map((row) => row.split(',').map((cell) => cell || null)) } },
  ...more,
});
const control = run([ID, FEE], ['1,5', '2,7']);

test.each([
  ['rows and columns in another order', run([FEE, ID], ['7,2', '5,1']), 'same'],
  ['a test that fails on data', { ...control, failedTests: ['test.shop.unique'] }, 'same'],
  ['a new column', run([ID, FEE, ['tax', 'INTEGER']], ['1,5,0', '2,7,0']), 'adds'],
  ['values that swap rows', run([ID, FEE], ['1,7', '2,5']), 'differs'],
  ['a repeated row', run([ID, FEE], ['1,5', '2,7', '2,7']), 'differs'],
  ['another type', run([ID, ['fee', 'VARCHAR']], ['1,5', '2,7']), 'differs'],
  ['a lost column', run([ID], ['1', '2']), 'differs'],
  ['a lost relation', { ...control, relations: {} }, 'differs'],
  ['an error', { ...control, errors: [{ id: 'project', message: 'Parsing Error' }] }, 'errors'],
])('the effect of %s', (_, head, effect) => {
  expect(truthOf(control, head).effect).toBe(effect);
});

test.each([
  ['2031-05-06 10:00:09', 'same'],
  ['2024-05-06 10:00:09', 'differs'],
  ['', 'differs'],
])('a snapshot row that the clock closed, against one closed at %j: %s', (time, effect) => {
  const closed = (at) => run([ID, ['dbt_valid_to', 'TIMESTAMP']], [`1,${at}`]);
  expect(truthOf(closed('2031-05-06 10:00:00'), closed(time)).effect).toBe(effect);
});

test.each([
  ['same', [], ['breaking']],
  ['adds', ['no-change'], ['breaking']],
  ['differs', ['no-change', 'additive'], ['breaking']],
  ['errors', ['no-change', 'additive'], []],
])('when the effect is %s, %j are false greens and %j false breaking', (effect, falseGreen, falseBreaking) => {
  const verdicts = ['no-change', 'additive', 'unknown', 'changes-data', 'breaking'];
  const graded = (key) => verdicts.filter((verdict) => grade({ effect, nodes: [] }, { verdict, models: [] })[key]);
  expect([graded('falseGreen'), graded('falseBreaking')]).toEqual([falseGreen, falseBreaking]);
});

test('a model that differs must be listed', () => {
  const truth = truthOf(control, run([ID, FEE], ['1,5']));
  const leftOut = (models) => grade(truth, { verdict: 'changes-data', models }).leftOut;
  expect([leftOut([]), leftOut([{ id: MODEL }])]).toEqual([[MODEL], []]);
});
