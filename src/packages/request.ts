/** One entry of packages.yml or package-lock.yml, as written. */
export type Request = { readonly source: string } & (
  | { readonly kind: 'hub'; readonly versions: readonly string[]; readonly prerelease: boolean }
  | { readonly kind: 'git' | 'private'; readonly revision?: string; readonly subdirectory?: string }
  | { readonly kind: 'tarball' }
);

/** An address without the user name or token, literal or templated, that may precede its host. */
export const withoutCredentials = (source: string): string => source.replace(/^(\w+:\/\/)[^/]*@/, '$1');

export const isCommit = (revision = ''): boolean => /^[0-9a-f]{40}$/.test(revision);

/** Equal for two requests of the same package, whatever their versions. */
export function identityOf(request: Request): string {
  const folder = request.kind === 'git' || request.kind === 'private' ? request.subdirectory : undefined;
  return JSON.stringify([request.kind, withoutCredentials(request.source).replace(/\.git$/, ''), folder ?? '']);
}

function versionOf(request: Request): string {
  switch (request.kind) {
    case 'hub':
      return [...request.versions.toSorted(), request.prerelease].join();
    case 'git':
    case 'private':
      return request.revision ?? 'HEAD';
    case 'tarball':
      return '';
  }
}

/** Equal for two lists that ask for the same, in any order. */
export const termsOf = (requests: readonly Request[]): string =>
  [...new Set(requests.map((request) => identityOf(request) + versionOf(request)))].sort().join('\n');
