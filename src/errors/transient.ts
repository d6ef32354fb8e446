/** The machine or the network is to blame, and not the input. It is tried again, and never becomes an answer. */
export class TransientError extends Error {
  override readonly name = 'TransientError';
}
