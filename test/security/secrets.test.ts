import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, expect, test } from '@jest/globals';
import { SECRET_VARIABLES } from '../../src/secrets/index.js';
import { airflowDouble } from '../airflow/double.js';
import { BREAKING, PROJECT } from '../github/project.js';
import { callisto } from '../support/cli.js';
import { ClosedSite } from '../support/closed-site.js';
import { folder, repository, write } from '../support/repository.js';
import { SlackDouble } from '../support/slack-double.js';
import { startSnowflake } from '../support/snowflake/server.js';
import { askInSlack, askOnPull, bytesUnder, ingest, INGEST_TOKEN, posted } from './support.js';

const NODE_OPTIONS = `--import ${new URL('../support/snowflake/loopback-only.mjs', import.meta.url).href}`;
const planted = (names: readonly string[]) => Object.fromEntries(names.map((name) => [name, `planted-value-${name}`]));

/** A `git` for the PATH that notes its arguments and environment, and then runs the real one. */
function watchedGit() {
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const dir = folder();
  write(dir, { git: `#!/bin/sh\necho "$@" >> '${dir}/arguments'\nenv >> '${dir}/environment'\nexec '${real}' "$@"\n` });
  chmodSync(path.join(dir, 'git'), 0o755);
  return {
    PATH: `${dir}:${process.env.PATH}`,
    seen: (what: 'arguments' | 'environment') => readFileSync(path.join(dir, what), 'utf8'),
  };
}

const running: { stop(): unknown }[] = [];
afterAll(() => Promise.all(running.map((each) => each.stop())));

/** An API on loopback with one answer. */
async function answering(status: number, json: object) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ headers: request.headers, body: await text(request) });
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  running.push({ stop: () => server.close().closeAllConnections() });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

const leaks = (secrets: readonly string[], places: Record<string, string>): string[] =>
  Object.entries(places).flatMap(([place, written]) =>
    secrets.filter((secret) => written.includes(secret)).map((secret) => `${secret} in ${place}`),
  );

const load = (run: string, eventType: string, hoursAgo: number) => ({
  eventType,
  eventTime: new Date(Date.now() - hoursAgo * 3_600_000).toISOString(),
  run: { runId: run },
  job: { namespace: 'airflow', name: 'load_orders' },
  outputs: [{ namespace: 'snowflake://acme', name: 'analytics.raw.orders' }],
});

test("the command line's git gets none of the secrets", () => {
  const git = watchedGit();
  const secrets = planted(SECRET_VARIABLES);
  const { status } = callisto(write(repository(PROJECT), BREAKING), ['impact'], { ...secrets, PATH: git.PATH });
  expect(status).toBe(0);
  expect(leaks(Object.values(secrets), { environment: git.seen('environment') })).toEqual([]);
});

test('a server with every service set up, each of which fails, lets no secret out', async () => {
  const git = watchedGit();
  const [slack, snowflake, airflow] = [await SlackDouble.start(), await startSnowflake(), await airflowDouble(2, [])];
  running.push(slack, snowflake, { stop: airflow.close });
  const own = planted(
    SECRET_VARIABLES.filter((name) => /AIRFLOW|DATADOG|MODEL|METRICS|PASSPHRASE|^GITHUB_TOKEN/.test(name)),
  );
  const model = await answering(401, { error: { message: `${own.CALLISTO_MODEL_API_KEY} is not a key` } });
  const message = `ERROR could not post with ${INGEST_TOKEN} and ${own.CALLISTO_AIRFLOW_PASSWORD}`;
  const datadog = await answering(200, { data: [{ attributes: { status: 'error', message } }] });
  const env = {
    ...snowflake.env,
    ...slack.env('http'),
    CALLISTO_SLACK_CHANNELS: 'CANY',
    ...own,
    CALLISTO_INGEST_TOKEN: INGEST_TOKEN,
    CALLISTO_AIRFLOW_URL: airflow.url,
    CALLISTO_DATADOG_URL: datadog.url,
    CALLISTO_MODEL: 'small',
    CALLISTO_MODEL_PROVIDER: 'anthropic',
    CALLISTO_MODEL_URL: model.url,
    CALLISTO_SNOWFLAKE_PRIVATE_KEY: '',
    CALLISTO_SNOWFLAKE_TOKEN: 'planted-expired-token',
  };
  const site = await ClosedSite.start({ ...env, NODE_OPTIONS, PATH: git.PATH, LOG_LEVEL: 'trace' });
  const { github, server } = site;
  try {
    await ingest(server, 'lineage', load('a', 'COMPLETE', 24 * 9));
    await ingest(server, 'lineage', load('b', 'FAIL', 30));
    expect(await askOnPull(site, site.repository, 'why did revenue drop?')).toMatch(/could not post with .*token/);
    expect(await askInSlack(server, slack, 'CANY', 'why did revenue drop?')).toContain('could not post with');
    // They read their keys at each question, long after the environment was cleared.
    expect(model.requests[0].headers['x-api-key']).toBe(own.CALLISTO_MODEL_API_KEY);
    expect(datadog.requests[0].headers['dd-api-key']).toBe(own.CALLISTO_DATADOG_API_KEY);

    const echo = () => ({ status: 500, json: { message: `Not now, ${[...github.credentials.tokens].at(-1)}` } });
    github.intercept(/^POST .*\/issues\/2\/comments$/, echo);
    github.intercept(/^GET .*\.git\/info\/refs$/, echo);
    await server.notify(site.repository, site.repository.openPull(BREAKING));
    await server.idle();
    await server.until(() => ['Snowflake', 'Airflow'].every((name) => server.stderr.includes(`${name} refused`)));
  } finally {
    await site.stop();
  }

  const { tokens, webhookSecret, keys } = github.credentials;
  const secrets = [
    ...SECRET_VARIABLES.flatMap((name) => env[name] || []),
    ...[webhookSecret, keys.privateKey.split('\n')[3], site.token, github.signIns.clientSecret, ...tokens],
  ];
  const places = {
    log: server.stdout + server.stderr,
    GitHub: posted(site.repository),
    Slack: JSON.stringify(slack.messages),
    'the data folder': bytesUnder(server.dataDir),
    "the model's prompts": JSON.stringify(model.requests.map(({ body }) => body)),
    "git's arguments": git.seen('arguments'),
  };
  expect(leaks(secrets, { ...places, "git's environment": git.seen('environment') })).toEqual([]);
  const headers = [...tokens].map((token) => btoa(`x-access-token:${token}`));
  expect(leaks(headers, places)).toEqual([]);
  const lines = server.stderr.trim().split('\n');
  expect(lines.map((line) => JSON.parse(line).msg)).toContainEqual(expect.stringContaining('model was not used'));
});
