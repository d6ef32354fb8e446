import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { ProbotOctokit } from 'probot';
import { z } from 'zod';
import { Mirror } from '../../project/mirror.js';
import { counted } from '../../report/text.js';
import { type Outcome, outcome } from '../../setup/doctor/index.js';
import { octokitFor } from '../client.js';
import { GRANTS, missingEvents, missingPermissions } from './grants.js';

export const INSTALLATION = GRANTS.extend({
  id: z.int(),
  /** An enterprise has no login. */
  account: z.object({ login: z.string().optional() }).nullable(),
  html_url: z.string(),
  suspended_at: z.string().nullish(),
});

const REPOSITORY = z.object({ id: z.int(), full_name: z.string(), clone_url: z.string() });
const REPOSITORIES = z.object({ total_count: z.int(), repositories: z.array(REPOSITORY) });

/** Asks for a branch that cannot exist: git connects and signs in as for a review, and downloads nothing. */
async function tryGit({ id, clone_url }: z.infer<typeof REPOSITORY>, token: string, signal: AbortSignal) {
  const scratch = await mkdtemp(path.join(tmpdir(), 'callisto-doctor-'));
  try {
    await new Mirror(scratch, id, signal).fetchBranch({ cloneUrl: clone_url, token }, randomUUID());
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

export async function checkInstallation(
  app: ProbotOctokit,
  apiUrl: string,
  installation: z.infer<typeof INSTALLATION>,
  signal: AbortSignal,
): Promise<Outcome> {
  const { id, html_url: page, suspended_at } = installation;
  if (suspended_at) return outcome.problem('It is suspended.', `Unsuspend it at ${page}.`);
  const missing = [...missingPermissions(installation), ...missingEvents(installation)];
  if (missing.length > 0)
    return outcome.problem(
      `It lacks ${missing.join(', ')}.`,
      `Once the App asks for them, have an owner accept at ${page}.`,
    );
  const { token } = (await app.rest.apps.createInstallationAccessToken({ installation_id: id })).data;
  const listed = await octokitFor(apiUrl, token).rest.apps.listReposAccessibleToInstallation({ per_page: 1 });
  const { total_count, repositories } = REPOSITORIES.parse(listed.data);
  const [first] = repositories;
  if (!first) return outcome.problem('It covers no repository.', `Choose your dbt repositories at ${page}.`);
  await tryGit(first, token, signal);
  return outcome.ok(
    `It covers ${counted(total_count, 'repository', 'repositories')}. Git can read ${first.full_name}.`,
  );
}
