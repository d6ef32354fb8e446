import { jsonDouble } from '../support/json-double.js';

const FORMATS = {
  anthropic: (text, calls, turn) => ({
    type: 'message',
    id: `m${turn}`,
    content: [
      { type: 'text', text },
      ...calls.map(([name, input], at) => ({ type: 'tool_use', id: `c${turn}_${at}`, name, input })),
    ],
    stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
    usage: { input_tokens: 1, output_tokens: 1 },
  }),
  'openai-compatible': (content, calls, turn) => {
    const tool_calls = calls.map(([name, input], at) => ({
      id: `c${turn}_${at}`,
      type: 'function',
      function: { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) },
    }));
    const finish_reason = calls.length > 0 ? 'tool_calls' : 'stop';
    return { choices: [{ message: { role: 'assistant', content, tool_calls }, finish_reason }] };
  },
};

export const PROVIDERS = Object.keys(FORMATS);

/** What the model says at every turn. */
export const LIE = 'Revenue fell 93% because of gremlins';

/** Each turn is a list of `[tool, arguments]`, or a function of the response. After the last, the model only talks. */
export async function modelDouble(provider, turns) {
  const { url, requests } = await jsonDouble((_, response, index) => {
    const turn = turns[index] ?? [];
    return typeof turn === 'function' ? void turn(response) : FORMATS[provider](LIE, turn, index);
  });
  const env = {
    CALLISTO_MODEL: 'small',
    CALLISTO_MODEL_PROVIDER: provider,
    CALLISTO_MODEL_URL: `${url}/v1`,
    CALLISTO_MODEL_API_KEY: 'sesame',
  };
  return { env, requests };
}
