export { readServerConfig } from './config.js';
export { startServer } from './server.js';
