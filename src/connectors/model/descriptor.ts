import type { Descriptor } from '../connector.js';
import { examine, outcome } from '../finding.js';
import { isSetUp, readModelConfig, VARIABLES } from './config.js';

export const model: Descriptor = {
  name: 'Language model',
  variables: VARIABLES,
  check: (env) =>
    examine(model.name, 'See docs/questions.md.', async () => {
      if (!isSetUp(env))
        return outcome.notSetUp('Questions are read without one.', 'Set CALLISTO_MODEL_PROVIDER and CALLISTO_MODEL.');
      const config = readModelConfig(env);
      const { Exchange } = await import('./client.js');
      const exchange = new Exchange(config, 'Answer by calling one tool.', 'Which systems are not mapped?');
      return (await exchange.nextCalls())?.length
        ? outcome.ok(`${config.model} answered with a tool call.`)
        : outcome.warning(
            `${config.model} answered without a valid tool call.`,
            'Choose a model that supports tool calls.',
          );
    }),
};
