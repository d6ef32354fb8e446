import type { Generated } from 'kysely';

export interface PullTables {
  /** Those with a reviewed pull request, by GitHub's id. */
  repositories: { id: number; name: string; url: string | null };
  /** `footprint` is JSON. */
  open_pulls: { repository_id: number; number: number; base_branch: string; footprint: string; shown: string };
  /** `details` is JSON. */
  predictions: { repository_id: number; number: number; details: string; merged_at: number | null };
  /** `details` and `actuals` are JSON. */
  pulls: { repository_id: number; number: number; details: string; updated_at: number; actuals: string | null };
  /** `summary` is JSON, and `body` is JSON in gzip. */
  pull_reports: {
    position: Generated<number>;
    repository_id: number;
    number: number;
    id: string;
    summary: string;
    body: Buffer;
  };
}
