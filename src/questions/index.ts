export { ask, perform } from './ask.js';
export type { Conversation, Interpreter, Plugins } from './plugins.js';
export type { AskOptions, AskScope } from './scope.js';
