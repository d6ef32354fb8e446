/** The user can put this right. Each line of the message names a cause and its fix. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
