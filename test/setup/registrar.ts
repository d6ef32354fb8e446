import { APP } from '../support/github/credentials.js';
import type { GitHubDouble } from '../support/github/double.js';
import type { HostedRepository } from '../support/github/repository.js';

export const CODE = 'one-time-code';
export const CLIENT = { id: 'Iv1.double', secret: 'client-secret-of-the-double' };

export const pointingAt = (github: GitHubDouble) => ({ GHE_HOST: new URL(github.origin).host, GHE_PROTOCOL: 'http' });

/** Has the double exchange `CODE` for its App's credentials, once. */
export function offerCredentials(github: GitHubDouble) {
  const json = {
    id: APP.id,
    slug: APP.slug,
    html_url: `${github.origin}/github-apps/${APP.slug}`,
    pem: github.credentials.keys.privateKey,
    webhook_secret: github.credentials.webhookSecret,
    client_id: CLIENT.id,
    client_secret: CLIENT.secret,
  };
  github.intercept(new RegExp(`^POST /api/v3/app-manifests/${CODE}/conversions$`), () => ({ status: 201, json }));
  github.intercept(/^POST .*\/conversions$/, () => ({ status: 404 }), Infinity);
}

/** Has the double describe the App that `manifest` registers, installed on `repository`. Edit the result to spoil it. */
export function describeApp(github: GitHubDouble, manifest, repository: HostedRepository) {
  const grants = () => structuredClone({ permissions: manifest.default_permissions, events: manifest.default_events });
  const owner = { login: 'acme', type: 'Organization' };
  const page = `${github.origin}/organizations/acme/settings/installations/${APP.installationId}`;
  const clone_url = `${github.origin}/acme/${repository.name}.git`;
  const state = {
    app: { ...APP, ...grants(), owner, client_id: CLIENT.id, html_url: `${github.origin}/github-apps/${APP.slug}` },
    installations: [{ id: APP.installationId, ...grants(), account: owner, html_url: page, suspended_at: null }],
    repositories: [{ id: repository.id, full_name: `acme/${repository.name}`, clone_url }],
    hook: { url: manifest.hook_attributes.url, content_type: 'json', secret: '********', insecure_ssl: '0' },
    deliveries: [{ id: 1, delivered_at: '2026-01-05T10:00:00Z', status: 'OK', status_code: 200 }],
  };
  const answer = (path: string, json: () => object) =>
    github.intercept(new RegExp(`^GET /api/v3${path}$`), () => ({ status: 200, json: json() }), Infinity);
  // The double itself decides whether the key is right.
  github.intercept(
    /^GET \/api\/v3\/app$/,
    (perform) => (perform().status === 200 ? { status: 200, json: state.app } : undefined),
    Infinity,
  );
  answer('/app/installations', () => state.installations);
  answer('/app/hook/config', () => state.hook);
  answer('/app/hook/deliveries', () => state.deliveries);
  answer('/installation/repositories', () => ({
    total_count: state.repositories.length,
    repositories: state.repositories,
  }));
  return state;
}
