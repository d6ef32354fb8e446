// 500 deliveries over 50 pull requests, with kills, duplicates, reordering and a GitHub that fails one request in ten.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { seeded } from '../seeded.mjs';
import { isIdle, pullRequestEvent, within, withRig } from './rig.mjs';

const [PULLS, DELIVERIES, ERROR_RATE] = [50, 500, 0.1];
const [DUPLICATES, DELAYED, FORCED] = [0.2, 0.3, 0.2];
/** Retries are twenty times as quick as by default, and so is the look for missed deliveries. */
const ENV = { CALLISTO_RETRY_SECONDS: '0.05' };

const orders = (columns) => ({ 'models/orders.sql': `select id, ${columns}\nfrom raw.orders\n` });
const PROJECT = {
  'dbt_project.yml': 'name: shop\n',
  'models/revenue.sql': "select sum(total) as revenue from {{ ref('orders') }}\n",
  ...orders('amount as total'),
};
/** Each push has a column of its own, so a comment shows which head it is for. */
const EDITS = [
  { conclusion: 'success', columns: (mark) => `amount as total, ${mark}` },
  { conclusion: 'neutral', columns: (mark) => `amount * 2 as total, ${mark}` },
  { conclusion: 'failure', columns: (mark) => `amount as gross, ${mark}` },
];

/** A third of the failed API requests are carried out all the same. */
function injectErrors(github, random, counts) {
  const fail = (mayPerform) => (perform) => {
    counts.requests++;
    if (!random.chance(ERROR_RATE)) return undefined;
    counts.errors++;
    if (mayPerform && random.chance(0.05)) return { status: 403, json: {}, headers: { 'retry-after': '1' } };
    if (mayPerform && random.chance(1 / 3)) perform();
    return { status: random.pick([500, 502, 503]) };
  };
  github.intercept(/ \/api\//, fail(true), Infinity);
  github.intercept(/\.git\//, fail(false), Infinity);
}

async function sendDeliveries(github, repository, random, expected) {
  const { pick, chance, between } = random;
  const [made, sending] = [[], []];
  const push = (number) => {
    const [edit, mark] = [pick(EDITS), `push_${made.length}_end`];
    const files = orders(edit.columns(mark));
    let pull = repository.pulls.get(number);
    const action = pull ? 'synchronize' : 'opened';
    if (pull) repository[chance(FORCED) ? 'forcePush' : 'push'](pull, files);
    pull ??= repository.openPull(files);
    expected.set(pull, { mark, conclusion: edit.conclusion });
    made.push({ guid: randomUUID(), payload: pullRequestEvent(github.origin, repository, pull, action) });
    return made.at(-1);
  };
  for (let count = 0; count < DELIVERIES; count++) {
    const isOpening = count % 4 === 0 && repository.pulls.size < PULLS;
    const number = isOpening ? repository.pulls.size + 1 : pick([...repository.pulls.keys()]);
    const { guid, payload } = !isOpening && chance(DUPLICATES) ? pick(made) : push(number);
    const delayMs = chance(DELAYED) ? between(0, 10_000) : 0;
    sending.push(sleep(delayMs).then(() => github.deliveries.send('pull_request', payload, guid)));
    await sleep(between(0, 400));
  }
  return (await Promise.all(sending)).filter((status) => status !== 200).length;
}

function faultsIn(repository, expected) {
  const faults = [...expected].flatMap(([pull, { mark, conclusion }]) => {
    const comments = repository.comments.filter(({ issue }) => issue === pull.number);
    const run = repository.checkRuns.findLast(({ head_sha }) => head_sha === repository.headOf(pull));
    if (comments.length !== 1) return `#${pull.number} has ${comments.length} comments`;
    if (!comments[0].body.includes(mark)) return `#${pull.number} has a comment for another head`;
    const isVerdict = run?.conclusion === conclusion && !run.output.title.startsWith('Not analysed');
    return isVerdict ? [] : `#${pull.number} has the check "${run?.output?.title}"`;
  });
  const open = repository.checkRuns.filter(({ status }) => status !== 'completed');
  return [...faults, ...open.map(({ id }) => `check ${id} is in progress`)];
}

const hasEveryDelivery = ({ log }) =>
  new Set(log.filter(({ status_code }) => status_code === 200).map(({ guid }) => guid)).size ===
  new Set(log.map(({ guid }) => guid)).size;

export const faultRun = (seed) =>
  withRig(async ({ github, start }) => {
    const [repository, expected] = [github.createRepository(PROJECT), new Map()];
    const counts = { requests: 0, errors: 0, kills: 0 };
    injectErrors(github, seeded(`${seed} errors`), counts);
    let server = await start(ENV);
    let missed;
    const sending = sendDeliveries(github, repository, seeded(`${seed} pushes`), expected).then((n) => (missed = n));
    const random = seeded(`${seed} kills`);
    // The kills go on for a while after the last delivery, when no later push can cover for a lost job.
    for (let lastKills = 3; lastKills > 0; lastKills -= missed === undefined ? 0 : 1) {
      await sleep(random.between(500, 8500));
      github.deliveries.target = undefined;
      await server.stop('SIGKILL');
      counts.kills++;
      server = await start(ENV);
    }
    await sending;
    const hasSettled = await within(600, () => hasEveryDelivery(github.deliveries) && isIdle(server));
    const faults = [...(hasSettled ? [] : ['it never settled']), ...faultsIn(repository, expected)];
    const { kills, errors, requests } = counts;
    const run = `${kills} kills, ${missed} deliveries missed, ${errors} of ${requests} requests failed`;
    return [[`Fault run, seed ${seed}`, `${faults.join('; ') || 'No fault'} (${run})`, faults.length === 0]];
  });
