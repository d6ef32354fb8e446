import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { PROJECT } from '../github/project.js';
import { AppServer } from '../support/app-server.js';
import { GitHubDouble } from '../support/github/double.js';
import { repositoryEvent } from '../support/github/payloads.js';
import { SlackDouble } from '../support/slack-double.js';

const dataDir = mkdtempSync(path.join(tmpdir(), 'callisto-slack-'));
const ENV = { CALLISTO_QUESTIONS_PER_HOUR: '3', LOG_LEVEL: 'trace' };
let github: GitHubDouble;
let slack: SlackDouble;
let server: AppServer;

beforeAll(async () => {
  [github, slack] = await Promise.all([GitHubDouble.start(), SlackDouble.start()]);
  const channels = { CALLISTO_SLACK_CHANNELS: 'CSHOP=acme/shop, CANY' };
  server = await AppServer.start(github, dataDir, { ...slack.env('http'), ...ENV, ...channels });
  const owned = { ...PROJECT, CODEOWNERS: 'models/revenue.sql @acme/finance\n' };
  const erp = { ...PROJECT, 'models/ledger.sql': "select total as booked from {{ ref('orders') }}" };
  for (const repository of [github.createRepository(owned, 'shop'), github.createRepository(erp, 'erp')]) {
    const push = repositoryEvent(github.origin, repository, undefined, { ref: 'refs/heads/main' });
    await server.deliver('push', { ...push, repository: { ...push.repository, default_branch: 'main' } });
  }
  await server.idle();
});

afterAll(async () => {
  await server?.stop();
  await Promise.all([github.stop(), slack.stop()]);
  rmSync(dataDir, { recursive: true });
});

let count = 0;
function mention(words, fields = {}) {
  const ts = `1700000000.${++count}`;
  const event = { type: 'app_mention', user: `U${count}`, channel: 'CSHOP', text: `<@UBOT> ${words}`, ts, ...fields };
  return { type: 'event_callback', team_id: 'T1', event_id: `Ev${count}`, event };
}

const repliesTo = ({ event }) => slack.messages.filter(({ thread_ts }) => thread_ts === event.ts);

async function replies(first, wanted = 1) {
  await server.until(() => repliesTo(first).length >= wanted);
  await server.idle();
  return repliesTo(first).map(({ shown }) => shown);
}

const deliver = (payload, options?) => slack.deliver(server.url, payload, options);
const beforeRestart = mention('who reads <http://orders.total|orders.total>?');

test('only what Slack signed lately is heard', async () => {
  const challenge = { type: 'url_verification', challenge: 'abc123' };
  expect(await deliver(challenge)).toMatchObject({ status: 200, body: expect.stringContaining('abc123') });
  expect(await deliver(challenge, { secret: 'another' })).toMatchObject({ status: 401 });
  expect(await deliver(challenge, { age: 600 })).toMatchObject({ status: 401 });
});

test('a mention is acknowledged before it is answered, and answered once in its thread', async () => {
  let release;
  const held = new Promise<number>((resolve) => (release = resolve));
  const posting = new Promise<void>((resolve) => {
    slack.before = () => {
      slack.before = () => undefined;
      resolve();
      return held;
    };
  });
  expect(await deliver(beforeRestart)).toMatchObject({ status: 200 });
  await posting;
  expect(await deliver(beforeRestart)).toMatchObject({ status: 200 });
  release(429);
  expect(await replies(beforeRestart)).toEqual([expect.stringContaining('revenue')]);
  expect(repliesTo(beforeRestart)[0]).toMatchObject({ channel: 'CSHOP', parse: 'none', unfurl_links: 'false' });
});

test('with several repositories it asks which, and the thread keeps the choice and the subject', async () => {
  const first = mention('who reads orders.total?', { channel: 'CANY' });
  const inThread = { channel: 'CANY', thread_ts: first.event.ts };
  for (const event of [first, mention('repo:erp', inThread), mention('what feeds it?', inThread)]) await deliver(event);
  expect(await replies(first, 3)).toEqual([
    expect.stringMatching(/Which repository.*repo:acme\/shop/),
    expect.stringMatching(/booked[^]*About `acme\/erp`/),
    expect.stringMatching(/amount[^]*About `acme\/erp`/),
  ]);
});

test("answers use the default branch's code owners", async () => {
  const question = mention('who owns revenue?');
  await deliver(question);
  expect(await replies(question)).toEqual([expect.stringContaining('`@acme/finance`')]);
});

test('an unlisted channel is told how to list it, a direct message where to ask, and neither anything else', async () => {
  const [unlisted, direct] = ['COTHER', 'D123'].map((channel) => mention('who reads orders.total?', { channel }));
  for (const event of [unlisted, direct]) await deliver(event);
  expect(await replies(unlisted)).toEqual([expect.stringContaining('adds `COTHER` to `CALLISTO_SLACK_CHANNELS`')]);
  expect(await replies(direct)).toEqual([expect.stringContaining('I do not answer in direct messages')]);
  expect(JSON.stringify([unlisted, direct].flatMap(repliesTo))).not.toMatch(/acme|shop|erp|revenue/);
});

test('bots and edits get nothing, and a person over the limit is told once', async () => {
  const ignored = [{ bot_id: 'B1' }, { edited: { ts: '1' } }].map((how) => mention('help', how));
  const first = mention('help', { user: 'UKEEN' });
  const more = Array.from({ length: 5 }, () => mention('help', { user: 'UKEEN', thread_ts: first.event.ts }));
  for (const event of [...ignored, first, ...more]) await deliver(event);
  expect((await replies(first, 4)).map((reply) => reply.includes('3 an hour'))).toEqual([false, false, false, true]);
  expect(ignored.flatMap(repliesTo)).toEqual([]);
  expect(server.stderr).not.toMatch(/xoxb-|signing-secret/);
});

test('after a restart in Socket Mode, a retry is dropped, a thread goes on, and a lost socket is replaced', async () => {
  await server.stop();
  server = await AppServer.start(github, dataDir, { ...slack.env('socket'), ...ENV, CALLISTO_SLACK_CHANNELS: 'CSHOP' });
  await server.until(() => slack.sockets.length === 1);
  const retried = slack.push(beforeRestart);
  await server.until(() => slack.acknowledged.includes(retried));

  let outages = 2;
  slack.before = () => (outages-- > 0 ? 503 : undefined);
  slack.sockets[0].terminate();
  await server.until(() => slack.sockets.length === 2);
  const shared = { ...mention('help', { channel: 'CSHARED' }), is_ext_shared_channel: true };
  slack.push(shared);
  slack.push(mention('what feeds it?', { thread_ts: beforeRestart.event.ts }));
  expect(await replies(beforeRestart, 2)).toEqual([expect.anything(), expect.stringContaining('amount')]);
  expect(await replies(shared)).toEqual([expect.stringContaining('I answer only in listed channels')]);
  expect(await server.stop()).toBe(0);
});

test('a token that Slack refuses stops the server, with the fix', async () => {
  await server.stop();
  server = new AppServer(github, dataDir, { ...slack.env('http'), CALLISTO_SLACK_BOT_TOKEN: 'xoxb-revoked' });
  expect(await server.exited).toBe(2);
  expect(server.stderr).toContain('Slack refused CALLISTO_SLACK_BOT_TOKEN (invalid_auth)');
});
