import { PassThrough, Readable } from 'node:stream';

/** Resolves at the first line, so that an error before it can still set the status. */
export function ndjson(
  produce: (send: (line: object) => void) => Promise<void>,
  explain: (error: unknown) => string,
): Promise<ReadableStream> {
  const lines = new PassThrough();
  const body = Readable.toWeb(lines) as ReadableStream;
  let hasBegun = false;
  return new Promise((resolve, reject) => {
    const send = (line: object): void => {
      hasBegun = true;
      resolve(body);
      if (lines.writable) lines.write(`${JSON.stringify(line)}\n`);
    };
    void produce(send)
      .then(() => resolve(body))
      .catch((error: Error) => (hasBegun ? send({ type: 'error', error: explain(error) }) : reject(error)))
      .finally(() => lines.end());
  });
}
