import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { freeBytes } from '../maintenance/readiness.js';
import type { Workspace } from '../project/workspace.js';
import { Feeds, Jobs } from '../store/index.js';

const secondsSince = (time: number): number => Math.max(0, Date.now() - time) / 1000;

/** Prometheus metrics. No label names a repository or a person, as the route may be open. */
export class ServerMetrics {
  readonly registry = new Registry();
  private readonly timeToComment = new Histogram({
    name: 'callisto_time_to_comment_seconds',
    help: "From a review's arrival in the queue until its comment and check are up to date.",
    buckets: [0.5, 1, 2.5, 5, 10, 20, 30, 60, 120, 300, 900, 3600],
    registers: [this.registry],
  });
  private readonly attempts = new Counter({
    name: 'callisto_job_attempts_total',
    help: 'Attempts at jobs, by how they ended.',
    labelNames: ['ending'],
    registers: [this.registry],
  });
  private readonly webhooks = new Counter({
    name: 'callisto_webhooks_total',
    help: "GitHub's deliveries, by the status that they were answered with.",
    labelNames: ['status'],
    registers: [this.registry],
  });

  constructor({ store, dataDir }: Pick<Workspace, 'store' | 'dataDir'>) {
    collectDefaultMetrics({ register: this.registry });
    const [jobs, feeds] = [new Jobs(store), new Feeds(store)];
    for (const ending of ['done', 'retried', 'failed']) this.attempts.inc({ ending }, 0);

    this.gauge('queue_depth', 'Jobs that are waiting or running.', 'state', async () => {
      const counts = (await jobs.countUnfinished()).map(({ state, count }) => [state, count] as const);
      return new Map([['queued', 0], ['running', 0], ...counts]);
    });
    this.gauge('queue_oldest_seconds', 'The age of the oldest unfinished job.', undefined, async () => {
      const ages = (await jobs.countUnfinished()).map(({ since }) => secondsSince(since));
      return [['', Math.max(0, ...ages)]];
    });
    this.gauge(
      'connector_lag_seconds',
      'How far behind now a feed has been read. Absent until it has.',
      'feed',
      async () =>
        (await feeds.all()).flatMap(({ feed, watermark }) =>
          watermark === undefined ? [] : [[feed, secondsSince(watermark)] as const],
        ),
    );
    this.gauge('connector_up', "1 if a feed's last read succeeded, and 0 if not.", 'feed', async () =>
      (await feeds.all()).map(({ feed, problem }) => [feed, problem === undefined ? 1 : 0] as const),
    );
    this.gauge('data_free_bytes', 'Free space for the data directory.', undefined, async () => [
      ['', await freeBytes(dataDir)],
    ]);
  }

  /** A review that was queued at this time has been posted. */
  reported(queuedAt: number): void {
    this.timeToComment.observe(secondsSince(queuedAt));
  }

  attempted(ending: string): void {
    this.attempts.inc({ ending });
  }

  answeredWebhook(status: number): void {
    this.webhooks.inc({ status });
  }

  /** Read at each scrape, as a value for each value of its label. */
  private gauge(
    name: string,
    help: string,
    label: string | undefined,
    read: () => Promise<Iterable<readonly [string, number]>>,
  ): void {
    const gauge: Gauge = new Gauge({
      name: `callisto_${name}`,
      help,
      labelNames: label ? [label] : [],
      registers: [this.registry],
      async collect() {
        const values = await read();
        gauge.reset();
        for (const [labelValue, value] of values) gauge.set(label ? { [label]: labelValue } : {}, value);
      },
    });
  }
}
