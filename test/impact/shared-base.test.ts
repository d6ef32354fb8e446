import { expect, test } from '@jest/globals';
import { compareEstates } from '../../src/impact/index.js';
import { estateOf, impactOf, LIBRARY, staging } from './project.js';

test('a base that has served other comparisons gives the same impact as a fresh one', async () => {
  const changes = [
    staging('  fine', '  fine + days as fine'),
    staging('  days,\n', ''),
    { 'seeds/raw_loans.csv': LIBRARY['seeds/raw_loans.csv'].replace('20,6', '20,7') },
    { 'macros/vat.sql': '{% macro vat(amount) %}1.2 * {{ amount }}{% endmacro %}' },
    { 'models/loans.sql': 'select (' },
    { 'models/late.sql': null },
  ];
  const base = await estateOf(LIBRARY);
  for (const change of [...changes, ...changes.toReversed(), ...changes]) {
    expect(compareEstates(base, await estateOf({ ...LIBRARY, ...change }))).toEqual(await impactOf(change));
  }
});
