import { RepositoryError } from '../git/index.js';
import { StoreError } from '../store/index.js';

/** The user can put this right. Each line of the message names a cause and its fix. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** Runs a use case, and turns what git or the store blames on its input into an `InputError`. */
export async function withInputErrors<T>(useCase: () => Promise<T>): Promise<T> {
  try {
    return await useCase();
  } catch (error) {
    if (error instanceof RepositoryError || error instanceof StoreError) {
      throw new InputError(error.message, { cause: error });
    }
    throw error;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
