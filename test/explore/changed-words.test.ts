import { expect, test } from '@jest/globals';
import { changedWords } from '../../src/web/client/parts/changed-words.js';

const marked = (lines: string[]) =>
  changedWords(lines).map((ranges, index) => ranges.map(([from, to]) => lines[index].slice(1).slice(from, to)));

test('marks the words that differ, on the lines that hold them', () => {
  expect(marked([' select', '-a,', '-b as x', '+a,', '+c as x', ' from t', '+where y'])).toEqual([
    [],
    [],
    ['b'],
    [],
    ['c'],
    [],
    [],
  ]);
  expect(marked(['-a + b', '+a + b', '+- c'])).toEqual([[], [], ['- c']]);
});
