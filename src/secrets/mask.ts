import { secretValues } from './variables.js';

const MASK = '<token>';

/** A shorter one, such as the password `airflow`, is an ordinary word, and masking it would give it away. */
const SHORTEST_MASKED = 8;

/** In JSON, what starts a line follows the `n` of `\n`. A start after each `-` would take quadratic time. */
const WORD_START = String.raw`(?<=^|[^\w-]|\\[nrt])`;

/**
 * Credentials that are issued while we run, or that are someone else's. None matches a quote or ends in a backslash,
 * so a line of JSON stays one.
 */
const SHAPES = new RegExp(
  [
    String.raw`${WORD_START}(?:gh[opsur]_|github_pat_|xox[a-z]-|xapp-|sk-ant-)[\w.-]+`,
    String.raw`${WORD_START}eyJ[\w-]+\.[\w-]+\.[\w-]+`,
    String.raw`(?<=authorization: \w{1,12} |[?&]ticket=)[\w+/=.~:-]+`,
    String.raw`(?<=://)[^\s/"\\:@]*:[^\s/"\\]+(?=@)`,
    String.raw`-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[\w+/=\s]|\\+[nr])*(?:-----END [A-Z ]*PRIVATE KEY-----)?`,
  ].join('|'),
  'gi',
);

/** For text that leaves the process: masks the operator's secrets by value, and other credentials by their shape. */
export function withoutSecrets(text: string): string {
  return secretValues()
    .filter(({ length }) => length >= SHORTEST_MASKED)
    .flatMap((value) => [JSON.stringify(value).slice(1, -1), value])
    .sort((a, b) => b.length - a.length)
    .reduce((masked, value) => masked.replaceAll(value, MASK), text)
    .replace(SHAPES, MASK);
}
