import { ZodError } from 'zod';
import { InputError } from '../errors/input.js';
import { Refusal } from './http.js';

export interface Log {
  error(fields: { readonly err: unknown }, message: string): void;
}

/** What a client is told of an error. One of our own may name paths or queries, so it goes only to the log. */
export function refusalFor(err: unknown, log: Log): Refusal {
  if (err instanceof Refusal) return err;
  if (err instanceof InputError) return new Refusal(400, err.message);
  if (err instanceof ZodError)
    return new Refusal(
      400,
      err.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`).join('\n'),
    );
  log.error({ err }, 'Could not answer a request');
  return new Refusal(500, "Something went wrong in Callisto. The server's log has the cause.");
}
