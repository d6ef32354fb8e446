// Sends webhooks at a steady rate from a thread of its own, so that the double's work is no part of their times.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { postWebhook } from './rig.mjs';

const { url, payload, secret, perSecond } = workerData;

async function timeOne() {
  const start = performance.now();
  const status = await postWebhook(url, 'pull_request', payload, randomUUID(), secret);
  if (status !== 200) throw new Error(`A webhook was answered with ${status}.`);
  return performance.now() - start;
}

let sent = [];
parentPort.on('message', async () => {
  const times = sent;
  sent = [];
  parentPort.postMessage(await Promise.all(times));
});
// None waits for the one before, or a stall would hide all the slow answers but one.
for (;;) {
  sent.push(timeOne());
  await sleep(1000 / perSecond);
}
