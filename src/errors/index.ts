/** The user can put this right. Each line of the message names a cause and its fix. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
}

/** The machine or the network is to blame, and not the input. It is tried again, and never becomes an answer. */
export class TransientError extends Error {
  override readonly name = 'TransientError';
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
