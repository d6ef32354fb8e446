export { readServerConfig } from './config.js';
export { UserAccess } from './user-access.js';
export { startRegistration } from './register/registration.js';
