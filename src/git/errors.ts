/** A git command failed. */
export class GitError extends Error {
  override readonly name = 'GitError';
}

/** The repository cannot answer what was asked of it. The message names the cause and the fix. */
export class RepositoryError extends Error {
  override readonly name = 'RepositoryError';
}
