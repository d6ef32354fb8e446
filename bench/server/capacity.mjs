// What one process holds: 1,000 pull requests one after another, and then webhooks and run events as fast as it takes them.
import { randomUUID } from 'node:crypto';
import { generateProject } from '../generated-project.mjs';
import { residentMegabytes } from '../measure.mjs';
import { isIdle, percentile, pullRequestEvent, within, withRig } from './rig.mjs';

const [PULLS, MODELS, BATCH] = [1000, 100, 20];
/** The last fifth may need this much more memory than the second. The first is for warming up. */
const MOST_GROWTH = 1.1;
const [CONNECTIONS, BURST_SECONDS] = [8, 15];

/** Each changes another staging model's values, in a way that no cache has seen. */
function openPulls(repository) {
  return Array.from({ length: PULLS }, (_, index) => {
    const file = `models/domain_${index % 2}/domain_${index % 2}_model_${index % 15}.sql`;
    const text = repository.git('show', `main:${file}`).replace('lower(status)', `lower(status) || '${index}'`);
    return repository.openPull({ [file]: text });
  });
}

export const pullRequests = () =>
  withRig(async ({ github, start }) => {
    const repository = github.createRepository({});
    generateProject(repository.dir, MODELS);
    repository.commit('refs/heads/main', {});
    const pulls = openPulls(repository);
    repository.git('gc', '--quiet');
    const server = await start({ CALLISTO_RETRY_SECONDS: '1' });
    const settle = async (batch, action) => {
      for (const pull of batch) await server.notify(repository, pull, action);
      if (!(await within(600, () => isIdle(server)))) throw new Error(`The queue is stuck:\n${server.stderr}`);
    };
    const [began, samples] = [performance.now(), []];
    for (let done = 0; done < PULLS; done += BATCH) {
      const batch = pulls.slice(done, done + BATCH);
      await settle(batch, 'opened');
      for (const pull of batch) pull.state = 'closed';
      await settle(batch, 'closed');
      samples.push(residentMegabytes(server.pid));
    }
    const minutes = (performance.now() - began) / 60_000;
    const reported = repository.comments.filter(({ body }) => body.includes('**Changes data.**')).length;
    if (reported !== PULLS) throw new Error(`Only ${reported} pull requests got their report.`);

    const fifths = (key) =>
      [0, 1, 2, 3, 4].map((fifth) => {
        const part = samples.slice((fifth * samples.length) / 5, ((fifth + 1) * samples.length) / 5);
        return Math.round(percentile(part.map(key), 0.5));
      });
    const memoryRow = (name, sizes) => [name, `${sizes.join(', ')} MB`, sizes[4] <= sizes[1] * MOST_GROWTH];
    return [
      [`Pull requests a minute, on ${MODELS} models`, (PULLS / minutes).toFixed(0)],
      memoryRow(
        'Memory of the server, by fifths of 1,000 pull requests',
        fifths(({ own }) => own),
      ),
      memoryRow(
        'The same with its analysis processes',
        fifths(({ all }) => all),
      ),
    ];
  });

/** How many times a second `send` ends, over several connections. */
async function rate(send) {
  const [began, end] = [performance.now(), performance.now() + BURST_SECONDS * 1000];
  let count = 0;
  const connection = async () => {
    for (; performance.now() < end; count++) if ((await send()) !== 200) throw new Error('A request was refused.');
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  return count / ((performance.now() - began) / 1000);
}

function runEvent(index) {
  const fields = Array.from({ length: 16 }, (_, column) => ({ name: `column_${column}`, type: 'NUMBER' }));
  const table = (name) => ({
    namespace: 'snowflake://acme',
    name: `analytics.${name}`,
    facets: { schema: { fields } },
  });
  const model = `model_${index % 200}`;
  return {
    eventType: 'COMPLETE',
    eventTime: new Date().toISOString(),
    producer: 'https://example.com/bench',
    schemaURL: 'https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent',
    run: { runId: randomUUID() },
    job: { namespace: 'bench', name: model, facets: { sql: { query: `select * from raw.${model}` } } },
    inputs: [table(`raw.${model}`), table('raw.accounts')],
    outputs: [{ ...table(`dbt.${model}`), outputFacets: { outputStatistics: { rowCount: index } } }],
  };
}

export const events = () =>
  withRig(async ({ github, start }) => {
    const token = randomUUID();
    const server = await start({ CALLISTO_RETRY_SECONDS: '1', CALLISTO_INGEST_TOKEN: token });
    const repository = github.createRepository({});
    const payload = pullRequestEvent(github.origin, repository, repository.openPull({}), 'synchronize');
    let made = 0;
    const ingest = async (route, body) => {
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
      const response = await fetch(`${server.url}${route}`, { method: 'POST', headers, body: JSON.stringify(body) });
      return (await response.json()).status === 'success' ? response.status : 0;
    };
    const singly = await rate(() => ingest('/api/v1/lineage', runEvent(made++)));
    const batch = () => Array.from({ length: 100 }, () => runEvent(made++));
    const batched = 100 * (await rate(() => ingest('/api/v1/lineage/batch', batch())));
    const webhooks = await rate(() => server.deliver('pull_request', payload));
    return [
      ['Webhooks stored a second', webhooks.toFixed(0)],
      ['OpenLineage events stored a second', `${singly.toFixed(0)} singly, ${batched.toFixed(0)} in batches of 100`],
    ];
  });
