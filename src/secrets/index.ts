export { withoutSecrets } from './mask.js';
export { operatorEnvironment, SECRET_VARIABLES, WEB_SECRETS, withdrawSecrets } from './variables.js';
