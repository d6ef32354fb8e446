export { readServerConfig } from './config.js';
export { createLog } from './log.js';
export { startServer } from './server.js';
export { UserAccess } from './user-access.js';
export { startRegistration } from './register/registration.js';
