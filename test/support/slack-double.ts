import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { type WebSocket, WebSocketServer } from 'ws';

const SIGNING_SECRET = 'signing-secret-of-the-double';
const [BOT_TOKEN, APP_TOKEN] = ['xoxb-double', 'xapp-double'];

export const blockTexts = (blocks): string[] => blocks.map((block) => (block.text ?? block.elements[0]).text);

export const fitsSlack = (blocks): boolean =>
  blocks.length > 0 && blocks.length <= 50 && blockTexts(blocks).every(({ length }) => length > 0 && length <= 3000);

/** Slack's Web API under /api/, and Socket Mode's WebSocket, on loopback. */
export class SlackDouble {
  readonly messages = [];
  readonly sockets: WebSocket[] = [];
  readonly acknowledged: string[] = [];
  /** Runs before a call is answered. A status that it returns replaces the answer. */
  before: (method: string) => number | void | Promise<number | void> = () => undefined;
  private host = '';
  private readonly server = createServer((request, response) => void this.handle(request, response));

  static async start(): Promise<SlackDouble> {
    const double = new SlackDouble();
    new WebSocketServer({ server: double.server }).on('connection', (socket) => {
      socket.on('message', (data) => double.acknowledged.push(JSON.parse(String(data)).envelope_id));
      socket.send(JSON.stringify({ type: 'hello' }));
      double.sockets.push(socket);
    });
    await once(double.server.listen(0, '127.0.0.1'), 'listening');
    double.host = `127.0.0.1:${(double.server.address() as AddressInfo).port}`;
    return double;
  }

  async stop(): Promise<void> {
    for (const socket of this.sockets) socket.terminate();
    this.server.closeAllConnections();
    await once(this.server.close(), 'close');
  }

  /** The only way that tests set Slack up, so none can be left with the default address. */
  env(transport: 'http' | 'socket') {
    return {
      CALLISTO_SLACK_API_URL: `http://${this.host}/api/`,
      CALLISTO_SLACK_BOT_TOKEN: BOT_TOKEN,
      ...(transport === 'http'
        ? { CALLISTO_SLACK_SIGNING_SECRET: SIGNING_SECRET }
        : { CALLISTO_SLACK_APP_TOKEN: APP_TOKEN }),
    };
  }

  async deliver(serverUrl: string, payload: object, { secret = SIGNING_SECRET, age = 0 } = {}) {
    const body = JSON.stringify(payload);
    const timestamp = String(Math.floor(Date.now() / 1000) - age);
    const headers = {
      'content-type': 'application/json',
      'x-slack-request-timestamp': timestamp,
      'x-slack-signature': `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`,
    };
    const response = await fetch(`${serverUrl}/slack/events`, { method: 'POST', headers, body });
    return { status: response.status, body: await response.text() };
  }

  /** Sends an event down the latest socket, and returns its envelope's id. */
  push(payload: object): string {
    const envelope_id = randomUUID();
    this.sockets.at(-1).send(JSON.stringify({ type: 'events_api', envelope_id, payload }));
    return envelope_id;
  }

  private async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const method = request.url.replace('/api/', '');
    const fields = Object.fromEntries(new URLSearchParams(await text(request)));
    const status = await this.before(method);
    if (status) return void response.writeHead(status, { 'retry-after': '0' }).end();
    const token = method === 'apps.connections.open' ? APP_TOKEN : BOT_TOKEN;
    const isKnown = request.headers.authorization === `Bearer ${token}`;
    const json = isKnown ? this.answer(method, fields) : { ok: false, error: 'invalid_auth' };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(json));
  }

  private answer(method: string, fields: Record<string, string>): object {
    if (method === 'auth.test') return { ok: true, user_id: 'UBOT', bot_id: 'BBOT' };
    if (method === 'apps.connections.open') return { ok: true, url: `ws://${this.host}/link` };
    if (method !== 'chat.postMessage') return { ok: false, error: 'unknown_method' };
    const blocks = JSON.parse(fields.blocks);
    if (!fitsSlack(blocks)) return { ok: false, error: 'invalid_blocks' };
    this.messages.push({ ...fields, shown: blockTexts(blocks).join('\n') });
    return { ok: true };
  }
}
