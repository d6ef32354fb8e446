import type { Coverage } from '../../explore/coverage/facts.js';
import { coverageOf } from '../../explore/coverage/index.js';
import type { ApiRoute } from '../routes.js';

export type * from '../../explore/coverage/facts.js';

/** `GET /coverage`. */
export type CoverageResponse = Coverage;

export const coverageRoutes: readonly ApiRoute[] = [
  {
    method: 'GET',
    path: '/coverage',
    handle: ({ workspace, repository, now }): Promise<CoverageResponse> => coverageOf(workspace, repository, now),
  },
];
