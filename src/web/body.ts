import type { IncomingMessage } from 'node:http';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { HttpError } from './errors.js';

const tooLarge = (maxBytes: number): HttpError =>
  new HttpError(413, `The body is over the limit of ${maxBytes / 2 ** 20} MB, once unpacked.`);

async function readBytes(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  // A client that is still sending would not hear a refusal.
  for await (const chunk of request as AsyncIterable<Buffer>)
    if ((size += chunk.length) <= maxBytes) chunks.push(chunk);
  if (size > maxBytes) throw tooLarge(maxBytes);
  return Buffer.concat(chunks);
}

async function unpack(bytes: Buffer, encoding: string, maxBytes: number): Promise<Buffer> {
  if (encoding === 'identity') return bytes;
  if (encoding !== 'gzip') throw new HttpError(415, 'Content-Encoding must be gzip, or absent.');
  try {
    return await promisify(gunzip)(bytes, { maxOutputLength: maxBytes });
  } catch (error) {
    const isTooLarge = (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE';
    throw isTooLarge ? tooLarge(maxBytes) : new HttpError(400, 'The body is not gzip, as Content-Encoding says.');
  }
}

/** The body, unpacked. */
export async function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const encoding = request.headers['content-encoding']?.toLowerCase() ?? 'identity';
  return unpack(await readBytes(request, maxBytes), encoding, maxBytes);
}

export async function readJson(request: IncomingMessage, maxBytes: number): Promise<unknown> {
  const bytes = await readBody(request, maxBytes);
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch {
    throw new HttpError(400, 'The body is not one JSON value in UTF-8.');
  }
}
