import { inspect } from 'node:util';
import { InputError, messageOf, TransientError } from '../errors/index.js';
import { withoutSecrets } from '../secrets/index.js';
import { EXIT } from './exit.js';

/** Messages quote file names and settings, which must not drive the terminal. */
export const printable = (text: string): string =>
  text.replaceAll(/[^\P{Cc}\n\t]/gu, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`);

/** Sets the exit status. The last line written names the cause, for programs that keep only that. */
export async function reportFailure(error: unknown): Promise<void> {
  const { storageTrouble } = await import('../store/index.js');
  const isTransient = error instanceof TransientError;
  const advice = isTransient || error instanceof InputError ? error.message : storageTrouble(error);
  const lines =
    advice === undefined
      ? [inspect(error, { depth: 4 }), `internal error: ${messageOf(error).replaceAll(/\s+/g, ' ')}`]
      : advice.split('\n').map((line) => `error: ${line}`);
  process.stderr.write(`${printable(withoutSecrets(lines.join('\n')))}\n`);
  process.exitCode = advice === undefined || isTransient ? EXIT.internalError : EXIT.badInput;
}
