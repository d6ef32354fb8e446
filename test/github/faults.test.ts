import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { AppServer } from '../support/app-server.js';
import { APP } from '../support/github/credentials.js';
import { GitHubDouble } from '../support/github/double.js';
import { pullRequestEvent, repositoryEvent } from '../support/github/payloads.js';
import { nextId } from '../support/github/routes.js';
import { ADDITIVE, BREAKING, CHANGES_DATA, PROJECT } from './project.js';

const dataDir = mkdtempSync(path.join(tmpdir(), 'callisto-faults-'));
let github: GitHubDouble;
let server: AppServer;

beforeAll(async () => {
  github = await GitHubDouble.start();
  github.writesPerMinute = Infinity;
  server = await AppServer.start(github, dataDir);
});
afterEach(() => {
  github.installation = 'active';
});
afterAll(async () => {
  await server?.stop();
  await github.stop();
  rmSync(dataDir, { recursive: true });
});

function open(change) {
  const repository = github.createRepository(PROJECT);
  const pull = repository.openPull(change);
  const review = async () => {
    await server.notify(repository, pull, 'synchronize');
    await server.idle();
    return repository.checkRuns.at(-1);
  };
  const route = (method: string, rest: string) => new RegExp(`^${method} .*/${repository.name}${rest}`);
  return { repository, pull, review, route, mirror: path.join(dataDir, 'mirrors', `${repository.id}.git`) };
}

const OUTAGE = { status: 502, json: { message: 'Bad gateway' } };
const FAILED = { status: 'completed', conclusion: 'failure', output: { title: expect.stringMatching(/an error/) } };

test('a deleted comment is posted again, even when it goes in the middle of a review', async () => {
  const { repository, pull, review, route } = open(CHANGES_DATA);
  await review();
  repository.push(pull, BREAKING);
  github.intercept(route('PATCH', '/issues/comments'), () => void repository.comments.pop());
  await review();
  expect(repository.comments).toMatchObject([{ body: expect.stringContaining('**Breaking.**') }]);
});

test('a second comment of ours is removed', async () => {
  const { repository, review } = open(CHANGES_DATA);
  await review();
  const [first] = repository.comments;
  repository.comments.push({ ...first, id: nextId() });
  await review();
  expect(repository.comments).toEqual([first]);
});

test('a list of comments that is cut off is not taken for an empty one', async () => {
  const { repository, review, route } = open(CHANGES_DATA);
  await review();
  const cutOff = { status: 200, text: '[{"id":', headers: { 'content-length': '1000', connection: 'close' } };
  github.intercept(route('GET', '/issues/1/comments'), () => cutOff);
  await review();
  expect(repository.comments).toHaveLength(1);
});

test('our comment is still found after the App is renamed', async () => {
  const { repository, review } = open(CHANGES_DATA);
  await review();
  let isRenamed = true;
  const renamed = { status: 200, json: { id: APP.id, slug: 'renamed' } };
  github.intercept(/^GET .*\/app$/, () => (isRenamed ? renamed : undefined), Infinity);
  repository.comments[0] = { ...repository.comments[0], user: { login: 'renamed[bot]', type: 'Bot' } };
  await review();
  isRenamed = false;
  expect(repository.comments).toHaveLength(1);
});

test('a force-push is reviewed, though it drops the commit that was', async () => {
  const { repository, pull, review } = open(BREAKING);
  await review();
  const head = repository.forcePush(pull, ADDITIVE);
  expect(await review()).toMatchObject({ head_sha: head, conclusion: 'success' });
  expect(repository.comments).toMatchObject([{ body: expect.stringContaining('**Additive.**') }]);
});

test.each([
  ['primary', () => ({ 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${Math.ceil(Date.now() / 1000) + 1}` })],
  ['secondary', () => ({ 'retry-after': '1' })],
])('a %s rate limit is waited out, by every job of the installation', async (_, headers) => {
  const [limited, other] = [open(ADDITIVE), open(ADDITIVE)];
  let refusedAt: number;
  let askedAt: number;
  github.intercept(limited.route('GET', '/pulls/1'), () => {
    refusedAt = Date.now();
    return { status: 403, json: { message: 'Rate limit exceeded' }, headers: headers() };
  });
  github.intercept(other.route('GET', '/pulls/1'), () => void (askedAt = Date.now()));
  const logged = server.stderr.length;
  await server.notify(limited.repository, limited.pull);
  await server.until(() => server.stderr.includes('Rate limit exceeded', logged));
  expect(await other.review()).toMatchObject({ conclusion: 'success' });
  expect(askedAt).toBeGreaterThanOrEqual(refusedAt + 1000);
  expect(limited.repository.checkRuns).toMatchObject([{ conclusion: 'success' }]);
});

test.each([
  ['its pull request', 'GET', '/pulls/1'],
  ['its commits', 'GET', '.git/info'],
  ['a comment', 'POST', '/issues/1/comments'],
])('a lasting outage for %s fails the check, and the review follows when it ends', async (_, method, rest) => {
  const { repository, pull, route } = open(CHANGES_DATA);
  let shown;
  const failUntilShown = () => {
    shown ??= structuredClone(repository.checkRuns.find(({ status }) => status === 'completed'));
    return shown ? undefined : OUTAGE;
  };
  github.intercept(route(method, rest), failUntilShown, Infinity);
  await server.notify(repository, pull);
  await server.idle();
  expect(shown).toMatchObject({ ...FAILED, head_sha: repository.headOf(pull) });
  expect(repository.checkRuns).toMatchObject([{ status: 'completed', conclusion: 'neutral' }]);
  expect(repository.comments).toHaveLength(1);
});

test('a merge group that is gone is not tried for a day', async () => {
  const { repository, pull } = open(ADDITIVE);
  const merge_group = repository.enqueue(pull);
  repository.git('update-ref', '-d', merge_group.head_ref);
  await server.deliver('merge_group', repositoryEvent(github.origin, repository, 'checks_requested', { merge_group }));
  await server.idle();
  expect(repository.checkRuns).toMatchObject([FAILED]);
});

const REFUSAL = { status: 403, json: { message: 'Resource not accessible by integration' } };

test('when the comment is refused for good, the check has the verdict and the report, and the job ends', async () => {
  const { repository, review, route } = open(CHANGES_DATA);
  let tries = 0;
  github.intercept(route('POST', '/issues/1/comments'), () => (tries++, REFUSAL), Infinity);
  expect((await review()).output.summary).toMatch(/Resource not accessible by integration[^]*\*\*Changes data\.\*\*/);
  expect(repository.checkRuns).toMatchObject([
    { status: 'completed', conclusion: 'neutral', output: { title: expect.stringMatching(/^Changes data/) } },
  ]);
  expect([server.jobStates().at(-1), tries]).toEqual(['failed', 4]);
});

test('a comment that is refused only once is posted, and the check loses its note', async () => {
  const { repository, review, route } = open(CHANGES_DATA);
  github.intercept(route('POST', '/issues/1/comments'), () => REFUSAL);
  expect((await review()).output.summary).not.toContain('refused');
  expect([repository.comments.length, repository.checkRuns.length]).toEqual([1, 1]);
});

test.each([
  [1, expect.stringContaining('**Breaking.**')],
  [2, expect.stringContaining('GitHub refused the report')],
  [3, undefined],
])('a completion that is refused %d times is sent with less, and keeps its conclusion', async (times, summary) => {
  const { review, route } = open(BREAKING);
  github.intercept(route('PATCH', '/check-runs'), () => ({ status: 422, json: { message: 'Invalid' } }), times);
  const { status, conclusion, output } = await review();
  expect([status, conclusion, output?.summary]).toEqual(['completed', 'failure', summary]);
  expect(server.jobStates().at(-1)).toBe('done');
});

test.each(['POST', 'PATCH'])('a refused %s of the check run ends the job after four attempts', async (method) => {
  const { review, route } = open(ADDITIVE);
  github.intercept(route(method, '/check-runs'), () => REFUSAL, Infinity);
  await review();
  expect(server.jobStates().at(-1)).toBe('failed');
  await server.until(() => /"attempt":4,"msg":"A job failed for the last time"}\n$/.test(server.stderr));
});

test("pull requests whose git hangs do not hold up another repository's check", async () => {
  const [hung, healthy] = [open(ADDITIVE), open(ADDITIVE)];
  const pulls = [hung.pull, ...Array.from({ length: 4 }, () => hung.repository.openPull(ADDITIVE))];
  let release;
  const released = new Promise<void>((resolve) => (release = resolve));
  let fetches = 0;
  github.intercept(hung.route('GET', '.git/info'), () => (fetches++, released), Infinity);
  try {
    for (const pull of pulls) await server.notify(hung.repository, pull);
    await server.until(() => fetches >= 3);
    await server.notify(healthy.repository, healthy.pull);
    await server.until(() => healthy.repository.checkRuns[0]?.status === 'completed');
    expect(hung.repository.checkRuns.map(({ status }) => status)).toEqual(Array(3).fill('in_progress'));
  } finally {
    release();
  }
  await server.idle();
  expect(hung.repository.checkRuns.map(({ conclusion }) => conclusion)).toEqual(Array(5).fill('success'));
});

test("while a push cannot be fetched, the comment does not pass off the last one's report", async () => {
  const { repository, pull, review, route } = open(ADDITIVE);
  await review();
  repository.push(pull, BREAKING);
  let isDown = true;
  github.intercept(route('GET', '.git/info'), () => (isDown ? OUTAGE : undefined), Infinity);
  await server.notify(repository, pull);
  await server.until(() => repository.checkRuns[1]?.status === 'completed');
  expect(repository.comments).toMatchObject([{ body: expect.stringContaining('**Not analysed.**') }]);
  isDown = false;
  await review();
  expect(repository.comments).toMatchObject([{ body: expect.stringContaining('**Breaking.**') }]);
});

const objectsIn = (mirror: string) =>
  readdirSync(path.join(mirror, 'objects'), { recursive: true, encoding: 'utf8' })
    .filter((name) => /[\da-f]{38}/.test(name))
    .map((name) => path.join(mirror, 'objects', name));

function empty(file: string) {
  chmodSync(file, 0o644);
  writeFileSync(file, '');
}

/** A real mirror's objects are in packs. */
const inPack = (ending: string, spoil: (bytes: Buffer) => Buffer) => (mirror: string) => {
  execFileSync('git', ['-C', mirror, 'repack', '-adq']);
  const packs = path.join(mirror, 'objects/pack');
  const file = path.join(
    packs,
    readdirSync(packs).find((name) => name.endsWith(ending)),
  );
  chmodSync(file, 0o644);
  writeFileSync(file, spoil(readFileSync(file)));
};

const DAMAGE = {
  'a pack cut short': inPack('.pack', (bytes) => bytes.subarray(0, 200)),
  'zeros in a pack': inPack('.pack', (bytes) => bytes.fill(0, 100, bytes.length - 40)),
  "a pack's index cut short": inPack('.idx', (bytes) => bytes.subarray(0, 200)),
  'emptied objects': (mirror) => objectsIn(mirror).forEach(empty),
  'no objects': (mirror) => objectsIn(mirror).forEach((file) => rmSync(file)),
  'one file lost': (mirror, repository) => {
    const blob = repository.git('rev-parse', 'main:models/revenue.sql');
    rmSync(path.join(mirror, 'objects', blob.slice(0, 2), blob.slice(2)));
  },
  'a broken HEAD': (mirror) => writeFileSync(path.join(mirror, 'HEAD'), '\0\0\0'),
  'a broken config': (mirror) => writeFileSync(path.join(mirror, 'config'), '[core'),
  'a broken ref': (mirror) => writeFileSync(path.join(mirror, 'refs/pull/1/head'), ''),
  'a lock left by a crash': (mirror) => {
    writeFileSync(path.join(mirror, 'refs/pull/1/head.lock'), '');
    utimesSync(path.join(mirror, 'refs/pull/1/head.lock'), 0, 0);
  },
  'a file in its place': (mirror) => {
    rmSync(mirror, { recursive: true });
    writeFileSync(mirror, 'in the way');
  },
};

test.each(Object.keys(DAMAGE))('a mirror with %s is mended', async (name) => {
  const { repository, pull, review, mirror } = open(ADDITIVE);
  await review();
  DAMAGE[name](mirror, repository);
  repository.push(pull, BREAKING);
  expect((await review()).output.title).toMatch(/^Breaking/);
  expect(repository.comments).toMatchObject([{ body: expect.stringContaining('`revenue` fails to build') }]);
});

test.each(['removed', 'suspended'] as const)('a job for an installation that is %s ends at once', async (state) => {
  const { repository, review } = open(ADDITIVE);
  github.installation = state;
  const before = github.requests.length;
  await review();
  expect(github.requests.slice(before).filter((line) => line.endsWith('access_tokens'))).toHaveLength(1);
  expect(server.jobStates().at(-1)).toBe('failed');
  expect(repository.checkRuns).toEqual([]);
});

test('deliveries from before a reinstallation are served by the new installation', async () => {
  const { repository, pull, mirror } = open(BREAKING);
  const installation = { id: APP.installationId - 1 };
  await server.deliver('pull_request', {
    ...pullRequestEvent(github.origin, repository, pull, 'opened'),
    installation,
  });
  await server.idle();
  expect(repository.checkRuns.map(({ output }) => output.title)).toEqual([expect.stringMatching(/^Breaking/)]);
  const repositories = [{ id: repository.id, name: repository.name, full_name: `acme/${repository.name}` }];
  await server.deliver('installation', { action: 'deleted', installation, repositories });
  await server.idle();
  expect(existsSync(mirror)).toBe(true);
});

test('uninstalling deletes the mirror, unless the App has been installed again', async () => {
  const { repository, review, mirror } = open(ADDITIVE);
  await review();
  const repositories = [{ id: repository.id, name: repository.name, full_name: `acme/${repository.name}` }];
  const uninstall = async () => {
    await server.deliver('installation', { action: 'deleted', installation: { id: APP.installationId }, repositories });
    await server.idle();
  };
  await uninstall();
  expect(existsSync(mirror)).toBe(true);
  github.installation = 'removed';
  await uninstall();
  expect(existsSync(mirror)).toBe(false);
});
