import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { z } from 'zod';
import { type Attempt, PermanentError } from '../../src/jobs/handler.js';
import { Queue } from '../../src/jobs/queue.js';
import { Jobs, openStore, type Store } from '../../src/store/index.js';

let dir: string;
let store: Store;
beforeEach(async () => {
  dir = mkdtempSync(path.join(tmpdir(), 'callisto-queue-'));
  store = await openStore(dir);
});
afterEach(async () => {
  await store.destroy();
  rmSync(dir, { recursive: true });
});

const job = (delivery: string, lane = 'a', repositoryId?: number) => ({
  kind: 'test',
  repositoryId,
  delivery,
  lane,
  payload: { delivery },
});
const states = async () =>
  (await store.selectFrom('jobs').select('state').orderBy('id').execute()).map((row) => row.state);
const quiet = { warn() {}, error() {} };
const policy = { concurrency: 2, delaysMs: [1, 1, 1], overdueFrom: 3, slowAfterMs: 1, extraSlots: 0 };

/** Starts a queue, and resolves with it once `run` calls `reached`. */
function runUntil(run: (attempt: Attempt, reached: () => void) => Promise<void>, waitMs?: number): Promise<Queue> {
  return new Promise((resolve) => {
    const queue = new Queue(store, quiet, policy);
    const handle = (_, attempt: Attempt) => run(attempt, () => resolve(queue));
    void queue.start({ test: { schema: z.object({ delivery: z.string() }), run: handle, askedWaitMs: () => waitMs } });
  });
}

test('a newer job supersedes only the unstarted jobs of its lane, and waits for the running one', async () => {
  const jobs = new Jobs(store);
  await jobs.add(job('1'), 0);
  const running = await jobs.claim(0);
  for (const next of [job('2'), job('3', 'b'), job('4'), job('2')]) await jobs.add(next, 0);
  expect(await states()).toEqual(['running', 'superseded', 'queued', 'queued']);
  expect((await jobs.claim(0)).delivery).toBe('3');
  expect(await jobs.claim(0)).toBeUndefined();
  await jobs.finish(running.id, 'done');
  expect((await jobs.claim(0)).payload).toEqual({ delivery: '4' });
});

test('a postponed job holds its lane until it is due', async () => {
  const jobs = new Jobs(store);
  await jobs.add(job('1'), 0);
  await jobs.postpone((await jobs.claim(0)).id, 50);
  await jobs.add(job('2'), 10);
  expect(await jobs.claim(49)).toBeUndefined();
  expect(await jobs.nextDue()).toBe(50);
  expect(await jobs.claim(50)).toMatchObject({ delivery: '1', attempt: 2 });
});

test('a failing job keeps its checkpoint, becomes overdue, and is dropped in the end', async () => {
  await new Jobs(store).add(job('1'), 0);
  const seen = [];
  const queue = await runUntil(async ({ attempt, isOverdue, checkpoint, save }, reached) => {
    seen.push([checkpoint, isOverdue]);
    await save(attempt);
    if (attempt === 4) reached();
    throw new Error('no');
  });
  await queue.stop(60_000);
  expect(seen).toEqual([
    [null, false],
    [1, false],
    [2, true],
    [3, true],
  ]);
  expect(await states()).toEqual(['failed']);
});

test('a wait that the error asks for outranks the back-off', async () => {
  const before = Date.now();
  await new Jobs(store).add(job('1'), 0);
  const queue = await runUntil(async (_, reached) => {
    reached();
    throw new Error('rate limit');
  }, 600_000);
  await queue.stop(60_000);
  expect(await new Jobs(store).nextDue()).toBeGreaterThanOrEqual(before + 600_000);
});

test('a stuck job holds up neither another lane nor a stop, and runs again after the restart', async () => {
  for (const next of [job('stuck'), job('quick', 'b')]) await new Jobs(store).add(next, 0);
  let stuck: Attempt;
  const first = await runUntil(async (attempt, reached) => {
    if (attempt.delivery === 'quick') return reached();
    stuck = attempt;
    await new Promise(() => undefined);
  });
  await first.stop(20);
  expect(stuck.signal.aborted).toBe(true);
  expect(await states()).toEqual(['running', 'done']);
  await (await runUntil(async (_, reached) => reached())).stop(60_000);
  expect(await states()).toEqual(['done', 'done']);
});

test('a newer job takes over from one that waits for another attempt, checkpoint and all', async () => {
  const jobs = new Jobs(store);
  await jobs.add(job('1'), 0);
  const { id } = await jobs.claim(0);
  await jobs.saveCheckpoint(id, { run: 7 });
  await jobs.postpone(id, Date.now() + 3_600_000);
  await jobs.add(job('2'), 0);
  await jobs.handOver();
  await jobs.add(job('3'), 0);
  let taken: Attempt;
  const queue = await runUntil(async (attempt, reached) => {
    taken = attempt;
    reached();
  });
  await queue.stop(60_000);
  expect(taken).toMatchObject({ delivery: '3', attempt: 1, checkpoint: { run: 7 } });
  expect(await states()).toEqual(['superseded', 'superseded', 'done']);
});

test('waiting for a rate limit uses up no attempt', async () => {
  await new Jobs(store).add(job('1'), 0);
  const seen = [];
  const queue = await runUntil(async ({ attempt }, reached) => {
    if (seen.push(attempt) < 6) throw new Error('rate limit');
    reached();
  }, 1);
  await queue.stop(60_000);
  expect(seen).toEqual([1, 1, 1, 1, 1, 1]);
  expect(await states()).toEqual(['done']);
});

test('a job that fails for good is dropped at once, and so is one that has ended the process too often', async () => {
  const jobs = new Jobs(store);
  await jobs.add(job('fatal', 'b'), 0);
  await jobs.postpone((await jobs.claim(0)).id, 0, 4);
  await jobs.add(job('hopeless'), 0);
  const seen = [];
  const queue = await runUntil(async ({ delivery }, reached) => {
    seen.push(delivery);
    reached();
    throw new PermanentError('gone');
  });
  await queue.stop(60_000);
  expect(seen).toEqual(['hopeless']);
  expect(await states()).toEqual(['failed', 'failed']);
});

test('long jobs are overtaken, up to a limit', async () => {
  for (const name of ['1', '2', '3', '4']) await new Jobs(store).add(job(name, name), 0);
  const ends = [];
  let queue: Queue;
  await new Promise<void>((reached) => {
    const run = () => new Promise<void>((end) => ends.push(end) === 3 && reached());
    queue = new Queue(store, quiet, policy);
    void queue.start({ test: { schema: z.unknown(), run } });
  });
  await queue.stop(20);
  expect(await states()).toEqual(['running', 'running', 'running', 'queued']);
});

/** Jobs that hang until the test ends them. */
async function hanging(changes: object) {
  const ends = new Map<string, () => void>();
  let onStart = () => undefined;
  const queue = new Queue(store, quiet, { ...policy, ...changes });
  const run = ({ delivery }) => new Promise<void>((end) => (ends.set(delivery, end), onStart()));
  await queue.start({ test: { schema: z.object({ delivery: z.string() }), run } });
  const started = async (count: number) => {
    while (ends.size < count) await new Promise<void>((resolve) => (onStart = resolve));
    return [...ends.keys()];
  };
  return { queue, ends, started };
}

test.each([
  [1, 0],
  [2, 0],
  [2, 1],
])(
  'with a concurrency of %d and %d extra slots, one repository gets all but the last',
  async (concurrency, extraSlots) => {
    const { queue, started } = await hanging({ concurrency, extraSlots, slowAfterMs: 0 });
    const hung = Array.from({ length: 8 }, (_, index) => `hung ${index}`);
    for (const name of hung) await queue.add(job(name, name, 1));
    const shared = concurrency + extraSlots;
    await started(shared);
    await queue.add(job('healthy', 'healthy', 2));
    expect(await started(shared + 1)).toEqual([...hung.slice(0, shared), 'healthy']);
    await queue.stop(0);
  },
);

test("a free slot goes to an idle repository before a busy one's backlog, which then goes on", async () => {
  const { queue, ends, started } = await hanging({ slowAfterMs: 3_600_000 });
  for (const name of ['1', '2', '3']) await queue.add(job(name, name, 1));
  await started(2);
  await queue.add(job('other', 'other', 2));
  ends.get('1')();
  await started(3);
  ends.get('other')();
  expect(await started(4)).toEqual(['1', '2', 'other', '3']);
  await queue.stop(0);
});

test('a payload that its kind does not take is dropped, and a kind with no handler is kept for a restart', async () => {
  const jobs = new Jobs(store);
  await jobs.add({ ...job('bad', 'bad'), payload: {} }, 0);
  await jobs.add({ ...job('foreign', 'foreign'), kind: 'other' }, 0);
  await jobs.add(job('good'), 0);
  const { queue, started } = await hanging({ delaysMs: [3_600_000], concurrency: 1, slowAfterMs: 3_600_000 });
  expect(await started(1)).toEqual(['good']);
  await queue.stop(0);
  expect(await states()).toEqual(['failed', 'queued', 'running']);
});
