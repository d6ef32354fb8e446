import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const MAX_PAGE = 2;

/** Airflow's API on loopback. `intercept` may answer a request for tasks itself, and returns true if it did. */
export async function airflowDouble(version: 2 | 3, tasks) {
  const double = { url: '', tasks, token: 'first', requests: [], intercept: undefined, close: undefined };
  const server = createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, double.url);
    const send = (status, body = {}) => response.writeHead(status).end(JSON.stringify(body));
    double.requests.push(`${request.method} ${pathname}`);
    if (version === 3 && pathname === '/api/v2/version') return send(200, { version: '3.1.8' });
    if (version === 3 && pathname === '/auth/token')
      return JSON.parse(await text(request)).password === 'sesame'
        ? send(201, { access_token: double.token })
        : send(401);
    if (pathname !== `/api/v${version - 1}/dags/~/dagRuns/~/taskInstances`) return send(404);
    const accepted = [`Bearer ${double.token}`, ...(version === 2 ? [`Basic ${btoa('callisto:sesame')}`] : [])];
    if (!accepted.includes(request.headers.authorization)) return send(403);
    if (version === 2 && query.has('order_by')) return send(400);
    if (double.intercept?.(response, query)) return;

    const [from, to] = [query.get('updated_at_gte'), query.get('updated_at_lte') ?? '9999'];
    const rows = double.tasks.filter(({ updated }) => updated >= from && updated <= to);
    const offset = Number(query.get('offset'));
    send(200, { task_instances: rows.slice(offset, offset + MAX_PAGE), total_entries: rows.length });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(double, {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  });
}
