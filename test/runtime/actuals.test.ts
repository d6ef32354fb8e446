import { expect, test } from '@jest/globals';
import { actualOf } from '../../src/runtime/index.js';
import { DAY, runs } from './runs.js';

const side = (statementKey) => ({ relation: 'analytics.dbt.orders', materialized: 'table', full: { statementKey } });
const job = { id: 'model.shop.orders', name: 'orders', before: side('base'), after: side('head') };

/** Production scanned 10 bytes a run until the merge on day 4, and 40 from day 5. */
function ratio(keyBefore, keySince) {
  const before = runs([1, 2, 3], { statementKey: keyBefore, bytesScanned: 10 });
  const since = runs([5, 6], { statementKey: keySince, bytesScanned: 40 });
  return actualOf({ job, runtime: {} }, [...before, ...since], 4 * DAY)?.ratios.bytesScanned;
}

test.each([
  ['its own statement', 'base', 'head', 4],
  ['no statement', 'base', undefined, 4],
  ['statements that are never recognised', 'rendered otherwise', 'rendered otherwise too', 4],
  ['the base, not yet replaced', 'base', 'base', undefined],
  ["a later change's statement", 'base', 'later', undefined],
])('after a merge production runs %s', (_, keyBefore, keySince, expected) => {
  expect(ratio(keyBefore, keySince)).toBe(expected);
});
