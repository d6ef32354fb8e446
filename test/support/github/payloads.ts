import { APP } from './credentials.js';
import type { HostedRepository, PullRequest } from './repository.js';

export function repositoryJson(origin: string, { id, name, isPublic }: HostedRepository) {
  const url = `${origin}/acme/${name}`;
  return {
    id,
    name,
    private: !isPublic,
    full_name: `acme/${name}`,
    default_branch: 'main',
    owner: { login: 'acme' },
    html_url: url,
    clone_url: `${url}.git`,
  };
}

export function pullJson(origin: string, repository: HostedRepository, pull: PullRequest) {
  const repo = repositoryJson(origin, repository);
  return {
    number: pull.number,
    title: pull.title ?? `Change ${pull.number}`,
    user: { login: 'analytics' },
    html_url: `${repo.html_url}/pull/${pull.number}`,
    state: pull.state,
    merged_at: pull.mergedAt ?? null,
    updated_at: new Date(pull.updatedAt ?? 0).toISOString(),
    closed_at: pull.state === 'closed' ? (pull.mergedAt ?? new Date(pull.updatedAt ?? 0).toISOString()) : null,
    labels: pull.labels.map((name) => ({ name })),
    base: { ref: pull.base, sha: repository.tipOf(`refs/heads/${pull.base}`), repo },
    // A deleted fork has no repository, so nothing may depend on it.
    head: { ref: 'change', sha: repository.headOf(pull), repo: pull.fromFork ? null : repo },
  };
}

export function repositoryEvent(origin: string, repository: HostedRepository, action: string, fields: object) {
  return {
    action,
    ...fields,
    repository: repositoryJson(origin, repository),
    installation: { id: APP.installationId },
  };
}

export function pullRequestEvent(origin: string, repository: HostedRepository, pull: PullRequest, action: string) {
  const fields = { number: pull.number, pull_request: pullJson(origin, repository, pull) };
  return repositoryEvent(origin, repository, action, fields);
}
