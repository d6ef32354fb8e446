import type { Asset } from '../estate/index.js';
import { editOf } from '../impact/index.js';
import {
  columnLabel,
  type ColumnVersion,
  jobLabel,
  type JobVersion,
  type MatchedRun,
  succeeded,
} from '../runtime/index.js';
import { iso } from '../runtime/iso.js';
import type { Change } from './answer.js';

/** A version that is replaced before it runs goes live with the first later one. `runs` are oldest first. */
export const firstRunOf = (runs: readonly MatchedRun[], version: number): MatchedRun | undefined =>
  runs.find((run) => succeeded(run) && (run.version ?? 0) >= version);

/** A job version, or the version of one column that it brought. */
export function changeOf(asset: Asset, version: JobVersion | ColumnVersion, run: MatchedRun | undefined): Change {
  const { number, commit } = version;
  const ofColumn = 'column' in version;
  const label = ofColumn ? columnLabel : jobLabel;
  return {
    asset: asset.id,
    name: asset.name,
    column: ofColumn ? version.column : undefined,
    from: number > 1 ? label({ number: number - 1 }) : undefined,
    to: label({ number }),
    commit: commit.sha,
    pullRequest: commit.pullRequest,
    title: commit.subject,
    author: commit.author,
    mergedAt: iso(commit.time),
    wentLive: run && iso(run.startedAt),
    inferred: run && run.matchedBy === 'inferred',
    edits: ofColumn ? [version.edit ?? editOf({ kind: 'column-first-seen', column: version.column })] : version.edits,
  };
}

/** `#12`, or the short hash. */
export const citing = ({ pullRequest, sha }: JobVersion['commit']): string =>
  pullRequest === undefined ? sha.slice(0, 7) : `#${pullRequest}`;
