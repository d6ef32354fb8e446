import { messageOf } from '../errors/input.js';
import { withoutSecrets } from '../secrets/index.js';

const ADDRESSES = /\b[a-z][a-z\d+]*:\/\/[^\s'"]+/gi;
/** A quoted path may hold spaces. */
const ABSOLUTE_PATHS = /(?<=['"])\/[^\n'"]+(?=['"])|(?<![\w.*>/-])(?:[A-Z]:\\|\/)[\w.][^\s'")]*/g;

/** What a repository's readers may see of an error: nothing about the machine that Callisto runs on. */
export function publicMessage(error: unknown, dataDir: string): string {
  return withoutSecrets(messageOf(error))
    .replace(ADDRESSES, '<address>')
    .replaceAll(dataDir, '/data')
    .replace(ABSOLUTE_PATHS, '<path>');
}
