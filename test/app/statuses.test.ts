import { afterEach, expect, jest, test } from '@jest/globals';
import { thinned } from '../../src/app/sandbox/statuses.js';

afterEach(() => void jest.useRealTimers());

const work = (file, side = 'head') => ({ kind: 'work', side, file });
const progress = (done) => ({ kind: 'progress', side: 'head', stage: 'Parsing', done, total: 3 });

test('every change of file and the end of a stage are sent, and the rest now and then', () => {
  jest.useFakeTimers();
  const sent = [];
  const report = thinned((status) => sent.push(status));
  [work('a'), work('a'), progress(1), work('b'), work('b', 'base'), progress(3), progress(1)].forEach(report);
  jest.advanceTimersByTime(1000);
  report(progress(2));
  expect(sent).toEqual([work('a'), work('b'), work('b', 'base'), progress(3), progress(2)]);
});
