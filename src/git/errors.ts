import { InputError } from '../errors/index.js';

/** A git command failed. */
export class GitError extends Error {
  override readonly name = 'GitError';
}

/** A git command could not get what it wanted from the other end. */
export class RemoteError extends GitError {}

/** The repository cannot answer what was asked of it. The message names the cause and the fix. */
export class RepositoryError extends InputError {
  override readonly name = 'RepositoryError';
}

export class GitNotFound extends RepositoryError {}
