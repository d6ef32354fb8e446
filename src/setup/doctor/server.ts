/** The running server, as others reach it. */
import { examine, type Finding, outcome } from '../../connectors/finding.js';
import { openLineage } from '../../connectors/openlineage/descriptor.js';
import { messageOf } from '../../errors/index.js';
import { connectorHealth } from '../../explore/coverage/connectors.js';
import type { FeedState } from '../../runtime/index.js';

const START = 'Start `callisto serve`, and have the proxy for that address forward every path to it.';

function get(address: string, signal: AbortSignal, headers: Record<string, string> = {}): Promise<Response> {
  return fetch(address, { headers, signal, redirect: 'manual' }).catch((error: unknown) => {
    const cause = error instanceof Error ? (error.cause ?? error) : error;
    throw new Error(`${address} could not be reached from here (${messageOf(cause) || 'connection refused'}).`);
  });
}

export function checkServer(publicUrl: string | undefined): Promise<Finding> {
  return examine('Server', START, async (signal) => {
    if (!publicUrl)
      return outcome.notChecked(
        'Its address is not known.',
        "Set CALLISTO_PUBLIC_URL, and mend any mistake in the web app's variables.",
      );
    const response = await get(`${publicUrl}/ping`, signal);
    return (await response.text()) === 'PONG'
      ? outcome.ok(`It answers at ${publicUrl}.`)
      : outcome.problem(`Something else answers at ${publicUrl}/ping (HTTP ${response.status}).`, START);
  });
}

/** `serverUrl` is given only once Callisto has answered there, so the token goes to nothing else. */
export function checkIngestToken(token: string | undefined, serverUrl: string | undefined): Promise<Finding> {
  const fix =
    'Restart the server with this CALLISTO_INGEST_TOKEN, and have the proxy pass on the Authorization header.';
  return examine('OpenLineage token', fix, async (signal) => {
    if (!token)
      return outcome.notSetUp(
        'The server refuses events and dbt artifacts.',
        'Set CALLISTO_INGEST_TOKEN to the output of `openssl rand -hex 32`.',
      );
    if (!serverUrl) return outcome.notChecked('The server was not reached.', 'Mend that first.');
    // The route checks the token before the method, so a GET stores nothing.
    const { status } = await get(`${serverUrl}/api/v1/lineage`, signal, { authorization: `Bearer ${token}` });
    return status === 405
      ? outcome.ok('The server accepts it.')
      : outcome.problem(`The server answered it with HTTP ${status}.`, fix);
  });
}

/** `feeds` is absent when the database could not be read. */
export function checkEvents(token: string | undefined, feeds: readonly FeedState[] | undefined): Promise<Finding> {
  const fix = "Point the producers' HTTP transport at the server, with the token. See docs/connectors.md.";
  return examine('OpenLineage events', fix, () => {
    if (!feeds) return outcome.notChecked('The database could not be read.', 'Mend that first.');
    const health = connectorHealth(feeds, Date.now()).find(({ name }) => name === openLineage.name);
    if (health?.dataUpTo === undefined) return (token ? outcome.warning : outcome.notSetUp)('None has arrived.', fix);
    const detail = `The newest is from ${new Date(health.dataUpTo).toISOString()}.`;
    return health.state === 'healthy' ? outcome.ok(detail) : outcome.warning(detail, fix);
  });
}
