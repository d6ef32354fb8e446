import type { ApiRoute } from '../routes.js';
import { coverageRoutes } from './coverage.js';
import { pullRoutes } from './pulls.js';

export const apiRoutes: readonly ApiRoute[] = [...pullRoutes, ...coverageRoutes];
