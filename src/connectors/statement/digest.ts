import { type DialectName, statementKey, type Token, tokensOf } from '../../sql/index.js';

const MAX_LAYERS = 1000;
const MAX_TOKENS_COPIED = 10_000_000;

/** No fewer than the wrappers that `statementKey` takes off, copying the rest each time. */
function layersOf(tokens: readonly Token[]): number {
  let [depth, deepest, others] = [0, 0, 0];
  for (const { key, text } of tokens) {
    if (key === '(') deepest = Math.max(deepest, ++depth);
    else if (key === ')') depth = Math.max(0, depth - 1);
    else if (key === ';' || /^__dbt__cte__/i.test(text)) others++;
  }
  return deepest + others;
}

/** The `statementKey` of text from outside. There is none for text so nested that it would stall the server. */
export function digestOf(sql: string, dialect: DialectName): string | undefined {
  const tokens = tokensOf(sql, dialect) ?? [];
  const layers = layersOf(tokens);
  return layers > MAX_LAYERS || layers * tokens.length > MAX_TOKENS_COPIED ? undefined : statementKey(sql, dialect);
}
