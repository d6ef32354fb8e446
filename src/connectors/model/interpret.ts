import { type Findings, QuestionOperation } from '../../ask/index.js';
import { ConnectorError } from '../connector.js';
import { Exchange, type ToolCall } from './client.js';
import type { ModelConfig } from './config.js';
import type { Conversation } from './conversation.js';
import { digest, instructions } from './disclosure.js';
import { hasPlainPoints, type ToolOutcome, performGrounded } from './grounding.js';

const MAX_TURNS = 5;
const MAX_OPERATIONS = 6;

const NOTE = 'A language model chose what to look up. It wrote none of this answer.';

function operationOf({ toolName, input }: ToolCall): QuestionOperation | undefined {
  const operation = QuestionOperation.safeParse(Object.assign({}, input, { intent: toolName })).data;
  return operation && hasPlainPoints(operation) ? operation : undefined;
}

/** A request for a better name matters only if the model did not go on to find one. */
function toShow(outcomes: readonly ToolOutcome[]): Findings[] {
  const main = outcomes.at(-1);
  if (!main?.showable) return [];
  const earlier = outcomes
    .slice(0, -1)
    .flatMap(({ findings, showable }) => (showable && findings.intent !== 'clarify' ? [findings] : []));
  return [...earlier, { ...main.findings, notes: [...main.findings.notes, NOTE] }];
}

/** Throws a `ConnectorError` when the model fails or outruns a budget. */
export async function interpret(config: ModelConfig, conversation: Conversation): Promise<Findings[]> {
  const exchange = new Exchange(config, instructions(conversation), conversation.question);
  const outcomes = new Map<string, ToolOutcome>();

  async function resultOf(call: ToolCall): Promise<object> {
    const operation = operationOf(call);
    if (!operation) return { error: '`from` and `to` take a version label, a commit, or an ISO day or time.' };
    const key = JSON.stringify(operation);
    if (outcomes.has(key)) return { error: 'That call was already made.' };
    if (outcomes.size === MAX_OPERATIONS) throw new ConnectorError(`It asked for over ${MAX_OPERATIONS} operations.`);
    const outcome = await performGrounded(conversation, operation);
    outcomes.set(key, outcome);
    return digest(outcome.findings);
  }

  for (let turn = 0; turn < MAX_TURNS; turn++) {
    const calls = await exchange.nextCalls();
    if (!calls) return toShow([...outcomes.values()]);
    for (const call of calls) exchange.reply(call, await resultOf(call));
  }
  throw new ConnectorError(`It had not finished after ${MAX_TURNS} turns.`);
}
