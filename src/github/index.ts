export { readServerConfig } from './config.js';
export { createLog } from './log.js';
export { startServer } from './server.js';
