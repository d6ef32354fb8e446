export { ask, type AskOptions, perform, readQuestion } from './ask.js';
export type { Conversation, Interpreter, Plugins } from './plugins.js';
export type { AskScope } from './scope.js';
