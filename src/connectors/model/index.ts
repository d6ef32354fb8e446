import type { Environment } from '../../environment/index.js';
import { ConnectorError } from '../connector.js';
import { isSetUp, readModelConfig } from './config.js';
import type { Interpreter } from './conversation.js';

export type { Conversation, Interpreter } from './conversation.js';

/** Undefined unless the environment names a model or provider. A failure goes to `warn`, and yields no findings. */
export function modelInterpreter(env: Environment, warn: (message: string) => void): Interpreter | undefined {
  if (!isSetUp(env)) return undefined;
  return async (conversation) => {
    try {
      const config = readModelConfig(env);
      const { interpret } = await import('./interpret.js');
      return await interpret(config, conversation);
    } catch (error) {
      if (!(error instanceof ConnectorError)) throw error;
      warn(`The language model was not used, so the built-in reader answered. ${error.message}`);
      return [];
    }
  };
}
