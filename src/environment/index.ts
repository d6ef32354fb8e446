export {
  anySet,
  crossCheck,
  checkVariables,
  type Environment,
  optionalText,
  readTogether,
  readVariables,
  secret,
  secretsOf,
  setDefaults,
  verbatim,
} from './schema.js';
export { isSecure, VARIABLES } from './variables.js';
