import { FolderGit2, GitMerge, GitPullRequest, GitPullRequestClosed, GitPullRequestDraft } from 'lucide-react';
import type { FullHeadline, Pull } from '../../api/pulls.js';
import { Badge, type Tone } from '../parts/badge.js';

export const VERDICT_TONES: Record<FullHeadline['tone'], Tone> = {
  breaking: 'bad',
  'changes-data': 'warn',
  unknown: 'unknown',
  additive: 'good',
  'no-change': 'good',
};

const STATES = {
  open: { title: 'Open', Icon: GitPullRequest, tone: 'good' },
  draft: { title: 'Draft', Icon: GitPullRequestDraft, tone: 'plain' },
  merged: { title: 'Merged', Icon: GitMerge, tone: 'accent' },
  closed: { title: 'Closed', Icon: GitPullRequestClosed, tone: 'plain' },
  local: { title: 'In this checkout', Icon: FolderGit2, tone: 'plain' },
} as const;

export function StateBadge({ state }: Pick<Pull, 'state'>) {
  const { title, Icon, tone } = STATES[state];
  return (
    <Badge tone={tone}>
      <Icon /> {title}
    </Badge>
  );
}

export function StateIcon({ state }: Pick<Pull, 'state'>) {
  const { title, Icon, tone } = STATES[state];
  return (
    <span className="kind" data-tone={tone} role="img" aria-label={title} title={title}>
      <Icon />
    </span>
  );
}
