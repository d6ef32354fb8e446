import { createReadStream } from 'node:fs';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { messageOf } from '../errors/index.js';

function bytesOf(file: string): Readable {
  if (file === '-') return process.stdin;
  // A failure reaches whoever reads the result.
  return /\.gz$/i.test(file)
    ? pipeline(createReadStream(file), createGunzip(), () => undefined)
    : createReadStream(file);
}

export class UnreadableFileError extends Error {
  override readonly name = 'UnreadableFileError';
}

/** The text of a file, piece by piece. `-` is standard input, and a name that ends in `.gz` is unpacked. */
export async function* fileText(file: string): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  try {
    for await (const bytes of bytesOf(file)) yield decoder.decode(bytes as Buffer, { stream: true });
    yield decoder.decode();
  } catch (error) {
    throw new UnreadableFileError(
      (error as NodeJS.ErrnoException).code === 'ERR_ENCODING_INVALID_ENCODED_DATA'
        ? 'is not UTF-8 text; save it as UTF-8, or end its name in .gz if it is compressed'
        : `cannot be read (${messageOf(error)})`,
    );
  }
}
