import type { ErrorHandler } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { ZodError } from 'zod';
import { InputError } from '../errors/index.js';

/** Its message is for the client, and says how to put the request right. */
export class HttpError extends Error {
  override readonly name = 'HttpError';

  constructor(
    readonly status: ContentfulStatusCode,
    message: string,
    readonly headers?: Readonly<Record<string, string>>,
  ) {
    super(message);
  }
}

export interface Log {
  error(fields: { readonly err: unknown }, message: string): void;
}

/** What a client is told of an error. One of our own may name paths or queries, so it goes only to the log. */
export function toHttpError(err: unknown, log: Log): HttpError {
  if (err instanceof HttpError) return err;
  if (err instanceof InputError) return new HttpError(400, err.message);
  if (err instanceof ZodError)
    return new HttpError(
      400,
      err.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`).join('\n'),
    );
  log.error({ err }, 'Could not answer a request');
  return new HttpError(500, "Something went wrong in Callisto. The server's log has the cause.");
}

export const errorHandler =
  (log: Log): ErrorHandler =>
  (error, context) => {
    const { status, message, headers } = toHttpError(error, log);
    return context.json({ error: message }, status, headers);
  };
