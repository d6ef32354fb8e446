import { CircleAlert, CircleHelp, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

const ICONS = { plain: Info, warn: TriangleAlert, bad: CircleAlert, unknown: CircleHelp };

export function Callout({
  tone = 'plain',
  children,
}: {
  readonly tone?: keyof typeof ICONS;
  readonly children: ReactNode;
}) {
  const Icon = ICONS[tone];
  return (
    <div className="callout" data-tone={tone} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}
