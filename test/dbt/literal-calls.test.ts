import { expect, test } from '@jest/globals';
import { literalCalls } from '../../src/dbt/passes/literal-calls.js';

const namesAfter = (unclosed) =>
  literalCalls(`${'{{ ref('.repeat(unclosed)}{{ ref('orders') }}`, 'jinja').references.map(({ name }) => name);

test('references are found after a few unclosed calls, and the search stops after very many', () => {
  expect(namesAfter(3)).toEqual(['orders']);
  expect(namesAfter(200_000)).toEqual([]);
});
