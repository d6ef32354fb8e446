import type { Answer } from '../ask/index.js';
import { readVariables, VARIABLES } from '../environment/index.js';
import type { ComparedImpact } from '../review/review.js';
import { withoutSecrets } from '../secrets/index.js';
import { printable } from './failure.js';
import type { Format } from './options.js';

export function wantsColour(): boolean {
  const { NO_COLOR, TERM } = readVariables(VARIABLES.terminal);
  return process.stdout.isTTY === true && !NO_COLOR && TERM !== 'dumb';
}

export function print(text: string): void {
  process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
}

/** A line on standard error. */
export function warn(text: string): void {
  process.stderr.write(`${printable(withoutSecrets(text))}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, undefined, process.stdout.isTTY ? 2 : undefined));
}

export async function printImpact(impact: ComparedImpact, format: Format): Promise<void> {
  if (format === 'json') return printJson(impact);
  const { renderComment, renderTerminal } = await import('../report/index.js');
  const { compared } = impact;
  print(
    format === 'markdown'
      ? renderComment(impact, compared)
      : renderTerminal(impact, { ...compared, colour: wantsColour() }),
  );
}

export async function printAnswer(answer: Answer, format: Format): Promise<void> {
  if (format === 'json') return printJson(answer);
  const { renderAnswerMarkdown, renderAnswerTerminal } = await import('../report/index.js');
  print(format === 'markdown' ? renderAnswerMarkdown(answer) : renderAnswerTerminal(answer, { colour: wantsColour() }));
}
