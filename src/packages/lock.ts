import { identityOf, isCommit, type Request, termsOf } from './request.js';
import { satisfies } from './versions.js';

/** What one project asks for at one revision, its local packages' requests included. */
export interface PackageRequests {
  readonly declared: readonly Request[];
  readonly locked: readonly Request[];
}

export interface Pin {
  readonly request: Request;
  /** The change edited this entry of the lock file and not its declaration, so dbt will install it unchecked. */
  readonly binding: boolean;
}

/** The lock file's entries, by identity, less those that the change left behind when it edited their declaration. */
export function pinsOf(requests: PackageRequests, base: PackageRequests): Map<string, Pin> {
  const pins = new Map<string, Pin>();
  for (const request of requests.locked) {
    const identity = identityOf(request);
    const termsIn = (requests: readonly Request[]) =>
      termsOf(requests.filter((other) => identityOf(other) === identity));
    const redeclared = termsIn(requests.declared) !== termsIn(base.declared);
    const relocked = termsIn(requests.locked) !== termsIn(base.locked);
    if (relocked || !redeclared) pins.set(identity, { request, binding: relocked && !redeclared });
  }
  return pins;
}

/** A pin that the requests rule out is from an outdated lock file, which dbt would write anew. */
export function holds({ request: pinned, binding }: Pin, requests: readonly Request[]): boolean {
  if (binding || pinned.kind === 'tarball') return true;
  if (pinned.kind === 'hub') return pinned.versions.every((version) => satisfies(version, requests));
  return requests.every(
    (other) => !('revision' in other && isCommit(other.revision)) || other.revision === pinned.revision,
  );
}
