// How long webhooks wait for their answer, in an idle server and during a cold review of Tuva.
import { once } from 'node:events';
import { cpSync, lstatSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { percentile, pullRequestEvent, within, withRig } from './rig.mjs';

const [ROUNDS, PER_SECOND, WARM_UP_MS, IDLE_MS, LIMIT] = [5, 50, 10_000, 10_000, 5];
const SETTINGS = 'projects: [integration_tests]\ntarget: { name: prod, database: tuva, schema: dbt }\n';
const MODEL = 'models/core/staging/core__stg_claims_medical_claim.sql';

/** With its packages committed, so that none is downloaded. */
function hostTuva(github, tuva) {
  const repository = github.createRepository({});
  const filter = (file) => !lstatSync(file).isSymbolicLink() && path.basename(file) !== '.git';
  cpSync(tuva, repository.dir, { recursive: true, filter });
  repository.commit('refs/heads/main', { '.callisto.yml': SETTINGS });
  const edited = readFileSync(path.join(tuva, MODEL), 'utf8').replace('med.paid_amount as', 'med.paid_amount * 2 as');
  repository.openPull({ [MODEL]: edited });
  // As GitHub holds it, so that the double does not spend our two cores on packing.
  repository.git('repack', '-adq');
  return repository;
}

/** Each timed delivery writes a job, but GitHub never answers about its pull request, so none adds any analysis. */
function stalledEvent(github) {
  const repository = github.createRepository({});
  github.intercept(new RegExp(`/${repository.name}/pulls/`), () => new Promise(() => undefined), Infinity);
  return pullRequestEvent(github.origin, repository, repository.openPull({}), 'synchronize');
}

/** In a new server, with an empty data folder. */
const timeRound = (corpus) =>
  withRig(async ({ github, start }) => {
    const [tuva, payload] = [hostTuva(github, path.join(corpus, 'tuva')), stalledEvent(github)];
    const server = await start({ CALLISTO_RETRY_SECONDS: '1' });
    const workerData = { url: server.url, payload, secret: github.credentials.webhookSecret, perSecond: PER_SECOND };
    const sender = new Worker(new URL('sender.mjs', import.meta.url), { workerData });
    const timesSoFar = async () => {
      sender.postMessage('');
      return (await once(sender, 'message'))[0];
    };
    await sleep(WARM_UP_MS).then(timesSoFar);
    const idle = await sleep(IDLE_MS).then(timesSoFar);
    await server.notify(tuva, tuva.pulls.get(1));
    await within(600, () => tuva.checkRuns[0]?.status === 'completed');
    const busy = await timesSoFar();
    await sender.terminate();
    await server.stop('SIGKILL');
    const title = tuva.checkRuns[0]?.output?.title;
    if (!title?.startsWith('Changes data')) throw new Error(`The review of Tuva ended with "${title}".`);
    return { idle, busy };
  });

const describe = (times) =>
  `p50 ${percentile(times, 0.5).toFixed(1)} ms, p99 ${percentile(times, 0.99).toFixed(1)} ms, ` +
  `most ${Math.max(...times).toFixed(0)} ms, of ${times.length}`;

export async function acknowledgement(corpus) {
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await timeRound(corpus));
  const [idle, busy] = [rounds.flatMap((round) => round.idle), rounds.flatMap((round) => round.busy)];
  const ratio = percentile(busy, 0.99) / percentile(idle, 0.99);
  return [
    ['Acknowledgement, idle', describe(idle)],
    ['Acknowledgement, during a cold Tuva review', describe(busy)],
    [`Their ratio at p99, against a target of ${LIMIT}`, ratio.toFixed(1), ratio <= LIMIT],
  ];
}
