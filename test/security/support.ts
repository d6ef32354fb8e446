import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from '@jest/globals';
import type { AppServer } from '../support/app-server.js';
import type { ClosedSite } from '../support/closed-site.js';
import { repositoryEvent } from '../support/github/payloads.js';
import type { HostedRepository } from '../support/github/repository.js';
import { BOT, nextId } from '../support/github/routes.js';
import type { SlackDouble } from '../support/slack-double.js';

export const INGEST_TOKEN = 'planted-ingest-token';

export async function ingest({ url }: AppServer, route: 'lineage' | 'dbt', body: object): Promise<void> {
  const headers = { authorization: `Bearer ${INGEST_TOKEN}`, 'content-type': 'application/json' };
  const response = await fetch(`${url}/api/v1/${route}`, { method: 'POST', headers, body: JSON.stringify(body) });
  expect({ status: response.status, body: await response.text() }).toMatchObject({ status: 200 });
}

/** The reply to someone with write access. */
export async function askOnPull(site: ClosedSite, repository: HostedRepository, question: string, number = 1) {
  const user = { id: nextId(), login: 'maintainer', type: 'User' as const };
  const comment = { id: nextId(), issue: number, user, body: `@callisto ${question}` };
  repository.permissions.set(user.login, 'write');
  repository.comments.push(comment);
  const fields = { comment, issue: { number, pull_request: {} } };
  await site.server.deliver('issue_comment', repositoryEvent(site.github.origin, repository, 'created', fields));
  await site.server.idle();
  expect(repository.comments.at(-1).user).toBe(BOT);
  return repository.comments.at(-1).body;
}

export async function askInSlack(server: AppServer, slack: SlackDouble, channel: string, question: string) {
  const id = nextId();
  const event = { type: 'app_mention', user: `U${id}`, channel, text: `<@UBOT> ${question}`, ts: `1700000000.${id}` };
  await slack.deliver(server.url, { type: 'event_callback', team_id: 'T1', event_id: `Ev${id}`, event });
  const reply = () => slack.messages.find(({ thread_ts }) => thread_ts === event.ts);
  await server.until(() => reply() !== undefined);
  return `${reply().text}\n${reply().shown}`;
}

/** All that the App wrote on GitHub. */
export const posted = ({ comments, reviewComments, checkRuns }: HostedRepository): string =>
  JSON.stringify([comments.filter(({ user }) => user === BOT), reviewComments, checkRuns]);

export const bytesUnder = (dir: string): string =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(path.join(parentPath, name), 'latin1'))
    .join('\n');
