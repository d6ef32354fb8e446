import { createHmac, randomUUID } from 'node:crypto';
import { NOT_FOUND, type Reply } from './routes.js';

interface Delivery {
  readonly id: bigint;
  readonly guid: string;
  readonly event: string;
  readonly payload: { action?: string };
  readonly redelivery: boolean;
  readonly delivered_at: string;
  readonly status_code: number;
}

/** Sends a signed webhook, and returns the status of the answer. */
export async function postWebhook(server: string, event: string, payload: object, id: string, secret: string) {
  const body = JSON.stringify(payload);
  const headers = {
    'content-type': 'application/json',
    // A test that blocks for seconds would otherwise reuse a connection that the server has closed.
    connection: 'close',
    'x-github-event': event,
    'x-github-delivery': id,
    'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
  };
  const response = await fetch(`${server}/api/github/webhooks`, { method: 'POST', headers, body });
  await response.text();
  return response.status;
}

/** The App's webhook as GitHub keeps it: one try at each delivery, a log of them, and another try on request. */
export class Deliveries {
  /** The server's address. While there is none, every delivery fails. */
  target: string | undefined;
  /** Oldest first. */
  readonly log: Delivery[] = [];
  /** Past what a double can hold exactly, as real ids are. */
  private lastId = 2n ** 61n;

  constructor(private readonly secret: string) {}

  async send(event: string, payload: object, guid: string = randomUUID(), redelivery = false): Promise<number> {
    const status = this.target ? await postWebhook(this.target, event, payload, guid, this.secret).catch(() => 0) : 0;
    const delivered_at = new Date().toISOString();
    this.log.push({ id: ++this.lastId, guid, event, payload, redelivery, delivered_at, status_code: status });
    return status;
  }

  answer(route: string, url: URL): Reply {
    if (route === 'GET /app/hook/deliveries') return this.list(url);
    const asked = this.log.find(({ id }) => route === `POST /app/hook/deliveries/${id}/attempts`);
    if (!asked) return NOT_FOUND;
    void this.send(asked.event, asked.payload, asked.guid, true);
    return { status: 202 };
  }

  private list(url: URL): Reply {
    const end = Number(url.searchParams.get('cursor') ?? this.log.length);
    const start = Math.max(0, end - Number(url.searchParams.get('per_page') ?? 30));
    const items = this.log.slice(start, end).map(({ id, payload, ...rest }) => {
      return `{"id":${id},${JSON.stringify({ ...rest, action: payload.action ?? null }).slice(1)}`;
    });
    const next = new URL(url);
    next.searchParams.set('cursor', String(start));
    const headers = start > 0 ? { link: `<${next}>; rel="next"` } : {};
    return { status: 200, text: `[${items.reverse().join()}]`, headers };
  }
}
