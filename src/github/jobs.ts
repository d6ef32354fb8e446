/** The payloads of GitHub's jobs, and their lanes. */
import { z } from 'zod';
import type { NewJob } from '../jobs/handler.js';

export const REPOSITORY = z.object({
  installationId: z.int(),
  repositoryId: z.int(),
  owner: z.string(),
  repo: z.string(),
  cloneUrl: z.string(),
  repositoryUrl: z.string().optional(),
});
export type GitHubRepository = z.infer<typeof REPOSITORY>;

/** A job reviews the head that it finds, so deliveries may come in any order. */
export const REVIEW = REPOSITORY.extend({
  number: z.int(),
  /** Set to review the commit that a merge queue made for the pull request instead. */
  group: z.object({ branch: z.string(), headSha: z.string(), baseSha: z.string() }).optional(),
  /** The head in the delivery. It serves only to show a failure, when the pull request cannot even be read. */
  announced: z.string().optional(),
});
export type ReviewJob = z.infer<typeof REVIEW>;

/** Finds what to review again for a commit. */
export const RERUN = REPOSITORY.extend({ rerun: z.string() });
export type RerunJob = z.infer<typeof RERUN>;

/** Brings the title and state of a listed pull request up to date. */
export const DETAILS = REPOSITORY.extend({ details: z.int() });

/** It names no commit: a job indexes the tip that it finds. An installation's event has no address or branch. */
export const INDEX = REPOSITORY.pick({ installationId: true, repositoryId: true, owner: true, repo: true }).extend({
  index: z.object({ cloneUrl: z.string().optional(), branch: z.string().optional() }),
});
export type IndexJob = z.infer<typeof INDEX>;

export const groupLane = ({ repositoryId }: GitHubRepository, headSha: string): string =>
  `group ${repositoryId}@${headSha}`;

export const reviewLane = (repositoryId: number, number: number): string => `review ${repositoryId}#${number}`;

export const indexLane = (repositoryId: number): string => `index ${repositoryId}`;

export function githubJob<Payload extends { readonly repositoryId: number }>(
  kind: 'review' | 'rerun' | 'details' | 'index',
  payload: Payload,
  delivery: string,
  lane: string,
): NewJob {
  return { kind, repositoryId: payload.repositoryId, delivery, lane, payload };
}

export function pullRequestJob(
  repository: GitHubRepository,
  number: number,
  delivery: string,
  announced?: string,
): NewJob {
  const payload = { ...REPOSITORY.parse(repository), number, announced };
  return githubJob('review', payload, delivery, reviewLane(repository.repositoryId, number));
}

export const indexJob = (payload: IndexJob, delivery: string): NewJob =>
  githubJob('index', payload, delivery, indexLane(payload.repositoryId));
