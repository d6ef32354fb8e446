import type { Arm } from '../variance.js';
import type { Body, JinjaExpr, JinjaStatement, AssignTarget } from './tree.js';

type Code = JinjaExpr | JinjaStatement | AssignTarget;

function visit(code: unknown, see: (node: Code) => void): void {
  // A loop with its own stack, as `a + b + …` is as deep as it is long.
  for (const pending = [code]; pending.length > 0;) {
    const next = pending.pop();
    if (typeof next !== 'object' || next === null) continue;
    if ('kind' in next) see(next as Code);
    for (const child of Object.values(next)) pending.push(child);
  }
}

/** The variables and globals that `code` reads or sets. */
export function namesIn(code: Code | readonly (Code | Body)[]): string[] {
  const names = new Set<string>();
  visit(code, (node) => {
    if (node.kind === 'name') names.add(node.name);
    else if (node.kind === 'attribute' && typeof node.owner === 'string') names.add(node.owner);
  });
  return [...names].sort();
}

/** What `bodies` may set. */
export function namesSetIn(bodies: readonly Body[]): string[] {
  const targets: AssignTarget[] = [];
  visit(bodies, (node) => {
    if (node.kind === 'set' || node.kind === 'set-block') targets.push(node.target);
  });
  return namesIn(targets);
}

/** Whether `body` may keep the statements after it from running. */
export function mayLeave(body: Body): boolean {
  let found = false;
  visit(body, (node) => {
    found ||= node.kind === 'break' || node.kind === 'continue' || (node.kind === 'name' && node.name === 'return');
  });
  return found;
}

/** A line break counts only where it may end a comment. */
const withoutLayout = (text: string): string =>
  text.trim().replace(/\s+/g, (space) => (space.includes('\n') && text.includes('--') ? '\n' : ' '));

/** What a formatter changes: the case of SQL's keywords and function names, outside quotes. */
const CASELESS =
  /'[^']*'?|"[^"]*"?|(?<![\w.:])(?:\w+(?=\()|select|from|where|and|or|not|as|on|in|is|null|join|case|when|then|else|end|limit)\b/gi;

const withoutCase = (text: string): string =>
  text.replace(CASELESS, (word) => (/^['"]/.test(word) ? word : word.toLowerCase()));

function spelt(key: string, value: unknown): unknown {
  if (key === 'line') return undefined;
  if (key === 'text' && typeof value === 'string') return withoutCase(withoutLayout(value));
  return typeof value === 'bigint' ? `${value}n` : value;
}

/** Equal for code that differs only in layout and Jinja comments. */
export const spellingOf = (code: Code | readonly Code[]): string => JSON.stringify(code, spelt);

export function armOf(line: number, tests: readonly JinjaExpr[], body: Body | JinjaExpr | undefined): Arm {
  const code = [tests, body ?? []].flat();
  const [words, texts]: [string[], string[]] = [[], []];
  visit(code, (node) => {
    if (node.kind === 'name' || node.kind === 'attribute') words.push(node.name);
    else if (node.kind === 'constant' && typeof node.value === 'string') words.push(node.value);
    else if (node.kind === 'text') texts.push(node.text);
  });
  return { line, spelling: spellingOf(code), names: namesIn(code), words: words.join(' '), text: texts.join(' ') };
}
