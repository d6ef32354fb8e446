import { InputError, messageOf, TransientError } from '../../errors/index.js';
import { withoutSecrets } from '../../secrets/index.js';
import { isOutage, statusOf } from '../errors.js';
import type { Run } from './environment.js';

function adviceOn(error: unknown, { owner, repo, number, apiUrl }: Run): string | undefined {
  const said = withoutSecrets(messageOf(error)).replaceAll(/\s+/g, ' ').slice(0, 200);
  const status = statusOf(error);
  if (status === undefined) return undefined;
  if (isOutage(error)) return `${apiUrl} kept failing (${said}). Check GITHUB_API_URL, or re-run the job later.`;
  if (status === 401) return 'GitHub does not accept GITHUB_TOKEN. It may have expired, or be for another server.';
  if (status === 403 || status === 404) {
    return `GITHUB_TOKEN cannot reach ${owner}/${repo}#${number} (${status}). Check that it exists, and give the job \`permissions: { contents: read, pull-requests: write }\`.`;
  }
  return `GitHub refused a request with ${status} (${said}).`;
}

/** An error that is fit for a log which anyone may read. Octokit's own carry the whole request. */
export function explained(error: unknown, run: Run): Error {
  if (error instanceof TransientError) return new TransientError(withoutSecrets(error.message));
  const advice = error instanceof InputError ? error.message : adviceOn(error, run);
  if (advice !== undefined) return new InputError(withoutSecrets(advice));
  const stack = error instanceof Error ? error.stack : undefined;
  return Object.assign(new Error(withoutSecrets(messageOf(error))), stack && { stack: withoutSecrets(stack) });
}
