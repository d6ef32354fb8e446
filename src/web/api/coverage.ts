import type { Coverage } from '../../app/coverage/facts.js';
import { coverageOf } from '../../app/coverage/index.js';
import type { ApiRoute } from '../routes.js';

export type * from '../../app/coverage/facts.js';

/** `GET /coverage`. */
export type CoverageResponse = Coverage;

export const coverageRoutes: readonly ApiRoute[] = [
  {
    method: 'GET',
    path: '/coverage',
    handle: ({ workspace, repository, now }): Promise<CoverageResponse> => coverageOf(workspace, repository, now),
  },
];
