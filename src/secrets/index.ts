export { withoutSecrets } from './mask.js';
export { operatorEnvironment, SECRET_VARIABLES, withdrawSecrets } from './variables.js';
