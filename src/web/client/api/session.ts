import { useQuery } from '@tanstack/react-query';
import type { SessionInfo } from '../../session-info.js';
import { SESSION_KEY } from './cache.js';
import { getJson } from './http.js';

const INDEXING_POLL_MS = 2000;

export interface Session extends SessionInfo {
  /** The server's present, whatever this machine's clock says. */
  readonly clock: () => number;
}

async function fetchSession(): Promise<Session> {
  const session = await getJson<SessionInfo>('/api/v1/session');
  const ahead = session.now - Date.now();
  return { ...session, clock: () => (session.mode === 'example' ? session.now : Date.now() + ahead) };
}

export const useSessionQuery = () =>
  useQuery({
    queryKey: SESSION_KEY,
    queryFn: fetchSession,
    refetchInterval: ({ state }) =>
      state.data?.repositories.some(({ indexing }) => indexing?.state === 'running') ? INDEXING_POLL_MS : false,
  });
