/** The GitHub App as the server mounts it: its routes, its job handlers and its timers. */
import type { IncomingMessage } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono } from 'hono';
import type { Logger } from 'pino';
import type { z } from 'zod';
import { type Attempt, type Handler, type JobQueue, PermanentError } from '../jobs/handler.js';
import { type Cursors, recur, type Recurring } from '../jobs/recurring.js';
import type { Workspace } from '../project/workspace.js';
import type { Turns } from '../questions/conversations/index.js';
import { MINUTE } from '../runtime/durations.js';
import { queueActuals } from './actuals.js';
import { PullAnswerer, QUESTION_JOB } from './answerer.js';
import { AppClient } from './client.js';
import { type ServerConfig, WEBHOOK_PATH } from './config.js';
import { isRefusal, rateLimitWait } from './errors.js';
import { Indexer, subscribeToHistory } from './history.js';
import { DETAILS, INDEX, RERUN, REVIEW } from './jobs.js';
import { subscribeToMentions } from './mentions.js';
import { refreshDetails, subscribeToDetails } from './record.js';
import { redeliverMissed } from './redelivery.js';
import { requestReviews, Reviewer } from './reviewer.js';
import { Sweep } from './sweep.js';
import { subscribeToReviews } from './webhooks.js';

interface GitHubServices {
  readonly workspace: Workspace;
  readonly queue: JobQueue;
  readonly cursors: Cursors;
  readonly turns: Turns;
  readonly log: Logger;
  /** Where browsers reach the web app. With it, reports link to their pages. */
  readonly publicUrl?: string;
  readonly metrics: { reported(queuedAt: number): void; answeredWebhook(status: number): void };
}

/** GitHub sends no larger payload. */
const MAX_BODY_BYTES = 25 * 2 ** 20;

export async function openGitHub(config: ServerConfig, services: GitHubServices) {
  const { workspace, queue, cursors, turns, log, publicUrl, metrics } = services;
  const client = new AppClient(config, log);
  const probot = await client.probot.ready();
  const sweep = new Sweep(client, cursors, queue, log);
  subscribeToReviews(probot, queue);
  subscribeToHistory(probot, queue);
  subscribeToDetails(probot, workspace.store, queue);
  subscribeToMentions(client, queue, turns, log);
  probot.on(['installation.created', 'installation.unsuspend', 'installation_repositories.added'], () => sweep.ask());

  const receive = await probot.getNodeMiddleware();
  const routes = new Hono<{ Bindings: HttpBindings }>()
    .all('/ping', async ({ env, body }) =>
      (await readBody(env.incoming)) === undefined
        ? body(null, 413)
        : body('PONG', 200, { 'content-type': 'text/plain' }),
    )
    .all(WEBHOOK_PATH, async ({ env: { incoming, outgoing } }) => {
      const body = await readBody(incoming);
      if (body !== undefined) await receive(Object.assign(incoming, { body }), outgoing);
      if (!outgoing.headersSent) outgoing.writeHead(body === undefined ? 413 : 404).end();
      metrics.answeredWebhook(outgoing.statusCode);
      return RESPONSE_ALREADY_SENT;
    });

  const reviewer = new Reviewer(client, workspace, log, publicUrl, ({ createdAt }) => metrics.reported(createdAt));
  const indexer = new Indexer(client, workspace, log);
  const answerer = new PullAnswerer(client, workspace, turns, log);
  const handlers = {
    review: handler(REVIEW, async (job, attempt) => reviewer.run(await client.connect(job), attempt)),
    rerun: handler(RERUN, async (job, attempt) => requestReviews(await client.connect(job), attempt)),
    details: handler(DETAILS, async (job) =>
      refreshDetails(workspace.store, await client.connect({ ...job, number: job.details })),
    ),
    index: handler(INDEX, (job, attempt) => indexer.run(job, attempt)),
    'github-question': handler(QUESTION_JOB, (job, attempt) => answerer.run(job, attempt)),
  };

  /** These are timers and not jobs, as they must not wait behind a backlog. */
  function start(): Recurring[] {
    // Five minutes, unless retries have been made quicker.
    const intervalMs = Math.min(300 * config.retryMs, 5 * MINUTE);
    return [
      poll(intervalMs, 'missed deliveries', log, async (signal) => {
        const deliveries = await redeliverMissed(await client.asApp(), cursors, { intervalMs, signal });
        if (deliveries > 0) log.info({ deliveries }, 'Asked for missed deliveries');
      }),
      poll(intervalMs, 'missed work', log, (signal) => sweep.run(signal)),
      poll(15 * MINUTE, 'actual costs', log, () => queueActuals(workspace.store, queue)),
    ];
  }
  return { routes, handlers, start };
}

/** A rate limit postpones the job. A refusal that outlasts the quick retries ends it. */
function handler<Job>(schema: z.ZodType<Job>, run: (job: Job, attempt: Attempt) => Promise<void>): Handler<Job> {
  return {
    schema,
    askedWaitMs: rateLimitWait,
    run: (job, attempt) =>
      run(job, attempt).catch((cause: unknown) => {
        throw attempt.isOverdue && isRefusal(cause) ? new PermanentError('GitHub refused a request', { cause }) : cause;
      }),
  };
}

/** Skips its runs while a rate limit holds. */
function poll(everyMs: number, subject: string, log: Logger, task: (signal: AbortSignal) => Promise<void>): Recurring {
  let notBefore = 0;
  return recur(
    everyMs,
    async (signal) => Date.now() >= notBefore && task(signal),
    (err) => {
      notBefore = Date.now() + (rateLimitWait(err) ?? 0);
      log.warn({ err }, `Could not look for ${subject}`);
    },
  );
}

/** Absent when too large. A signature can be checked only after reading, so anyone can make us read this much. */
async function readBody(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  // The rest is read and dropped, as a client that is still sending would not see the refusal.
  for await (const chunk of request as AsyncIterable<Buffer>)
    if ((size += chunk.length) <= MAX_BODY_BYTES) chunks.push(chunk);
  return size <= MAX_BODY_BYTES ? Buffer.concat(chunks).toString() : undefined;
}
