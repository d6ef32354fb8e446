export { Metrics } from './metrics.js';
export { operationRoutes } from './routes.js';
