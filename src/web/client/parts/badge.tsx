import type { ReactNode } from 'react';

export type Tone = 'plain' | 'accent' | 'good' | 'warn' | 'bad' | 'unknown';

interface BadgeProps {
  readonly tone?: Tone;
  readonly title?: string;
  readonly children: ReactNode;
}

export function Badge({ tone = 'plain', title, children }: BadgeProps) {
  return (
    <span className="badge" data-tone={tone} title={title}>
      {children}
    </span>
  );
}

export function EvidenceBadge({ evidence }: { readonly evidence: string }) {
  return <span className={evidence.startsWith('inferred') ? 'badge inferred' : 'badge'}>{evidence}</span>;
}

export function Owners({ owners }: { readonly owners: readonly string[] }) {
  if (owners.length === 0) return <span className="faint">No known owner</span>;
  return <span>{owners.join(', ')}</span>;
}

/** A movement as the reports word it. Less time and fewer bytes are good, but a change in rows is neither. */
export function Movement({ text, isCost = true }: { readonly text: string; readonly isCost?: boolean }) {
  if (!/^[↑↓]/.test(text)) return <span className={text === 'unchanged' ? 'muted' : undefined}>{text}</span>;
  return <Badge tone={!isCost ? 'warn' : text.startsWith('↑') ? 'bad' : 'good'}>{text}</Badge>;
}
