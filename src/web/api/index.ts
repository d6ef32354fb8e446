import type { ApiRoute } from '../routes.js';
import { askRoute } from './ask.js';
import { exploreRoutes } from './explore.js';
import { coverageRoutes } from './coverage.js';
import { pullRoutes } from './pulls.js';

export const apiRoutes: readonly ApiRoute[] = [askRoute, ...exploreRoutes, ...pullRoutes, ...coverageRoutes];
