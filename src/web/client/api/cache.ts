import { QueryCache, QueryClient } from '@tanstack/react-query';
import { ApiError } from './http.js';

export const SESSION_KEY = ['session'];

export const queryClient: QueryClient = new QueryClient({
  // A session that has ended leads back to the sign-in screen, at the same address.
  queryCache: new QueryCache({
    onError(error, { queryKey }) {
      if (error instanceof ApiError && error.status === 401 && queryKey !== SESSION_KEY)
        void queryClient.invalidateQueries({ queryKey: SESSION_KEY });
    },
  }),
  // The server may be on this machine, so being offline is no reason not to ask it.
  defaultOptions: {
    queries: { retry: false, staleTime: 30_000, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});
