export { openGitHub } from './app.js';
export { readServerConfig, type ServerConfig } from './config.js';
export { UserAccess } from './user-access.js';
export { startRegistration } from './register/registration.js';
