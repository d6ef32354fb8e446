import { z } from 'zod';

export const REPOSITORY = z.object({
  installationId: z.int(),
  repositoryId: z.int(),
  owner: z.string(),
  repo: z.string(),
  cloneUrl: z.string(),
  repositoryUrl: z.string().optional(),
});
export type Repository = z.infer<typeof REPOSITORY>;

/** It names no commit of the pull request: a job reviews the head that it finds, so deliveries may come in any order. */
const REVIEW = REPOSITORY.extend({
  number: z.int(),
  /** Set to review the commit that a merge queue made for the pull request instead. */
  group: z.object({ branch: z.string(), headSha: z.string(), baseSha: z.string() }).optional(),
});
export type ReviewJob = z.infer<typeof REVIEW>;

/** Finds what to review again for a commit. */
const RERUN = REPOSITORY.extend({ rerun: z.string() });
export type RerunJob = z.infer<typeof RERUN>;

export const JOB = z.union([REVIEW, RERUN]);

export const groupLane = ({ repositoryId }: Repository, headSha: string): string => `group ${repositoryId}@${headSha}`;

export function pullRequestJob(repository: Repository, number: number, delivery: string) {
  const payload = { ...REPOSITORY.parse(repository), number };
  return { delivery, lane: `review ${repository.repositoryId}#${number}`, payload };
}
