import type { ApiRoute } from '../routes.js';

export const apiRoutes: readonly ApiRoute[] = [];
