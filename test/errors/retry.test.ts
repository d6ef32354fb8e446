import { expect, test } from '@jest/globals';
import { retry, type RetryPolicy } from '../../src/errors/retry.js';

/** Work that throws each of `failures` in turn, and then succeeds. */
function run(failures: unknown[], policy: Partial<RetryPolicy> = {}) {
  const waits: number[] = [];
  const work = () => {
    if (failures.length > 0) throw failures.shift();
    return 'done';
  };
  const onRetry = (_: unknown, waitMs: number) => void waits.push(waitMs);
  return { waits, result: retry(work, { retries: 3, firstWaitMs: 1, shouldRetry: () => true, onRetry, ...policy }) };
}

test('backs off, and announces each retry, whatever was thrown', async () => {
  const { result, waits } = run([new Error('down'), new TypeError('lost'), { status: 502 }], { factor: 3 });
  expect(await result).toBe('done');
  expect(waits).toEqual([1, 3, 9]);
});

test('throws the last error itself when the retries run out', async () => {
  const last = { status: 503 };
  const { result, waits } = run([new Error('down'), last], { retries: 1 });
  await expect(result).rejects.toBe(last);
  expect(waits).toEqual([1]);
});

test('does not retry what is permanent', async () => {
  const { result, waits } = run([503, 404], { shouldRetry: (status) => status === 503 });
  await expect(result).rejects.toBe(404);
  expect(waits).toEqual([1]);
});

test('waits as long as the service asks, up to the longest wait', async () => {
  const { result, waits } = run([5, 0, 11], { askedWaitMs: Number, longestWaitMs: 10 });
  await expect(result).rejects.toBe(11);
  expect(waits).toEqual([5, 2]);
});

test.each([{ firstWaitMs: 3_600_000 }, { askedWaitMs: () => 3_600_000 }])('a signal ends a wait', async (policy) => {
  const stop = new AbortController();
  const onRetry = () => void setImmediate(() => stop.abort());
  const { result } = run([new Error('down')], { ...policy, signal: stop.signal, onRetry });
  await expect(result).rejects.toMatchObject({ name: 'AbortError' });
});
