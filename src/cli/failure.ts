import { inspect } from 'node:util';
import { EXIT } from './status.js';

/** Messages quote file names and settings, which must not drive the terminal. */
export const printable = (text: string): string =>
  text.replaceAll(/[^\P{Cc}\n\t]/gu, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`);

/** Sets the exit status. The last line written names the cause, for programs that keep only that. */
export async function reportFailure(error: unknown): Promise<void> {
  const { InputError } = await import('../app/index.js');
  const message = error instanceof Error ? error.message : String(error);
  const isInput = error instanceof InputError;
  const lines = isInput
    ? message.split('\n').map((line) => `error: ${line}`)
    : [inspect(error, { depth: 4 }), `internal error: ${message.replaceAll(/\s+/g, ' ')}`];
  process.stderr.write(`${printable(lines.join('\n'))}\n`);
  process.exitCode = isInput ? EXIT.badInput : EXIT.internalError;
}
