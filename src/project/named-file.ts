import { readFileSync } from 'node:fs';
import { InputError, messageOf } from '../errors/index.js';
import { decodeText } from '../git/index.js';

/** The text of a file that the user named with `flag`. */
export function readNamedFile(file: string, flag: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw new InputError(`Cannot read ${file} (${messageOf(error)}). Check the path given to ${flag}.`);
  }
  const content = decodeText(bytes);
  if (typeof content !== 'string') throw new InputError(`Cannot read ${file}: ${content.error}.`);
  return content;
}
