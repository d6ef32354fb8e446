import { Waypoints } from 'lucide-react';
import { Link } from 'react-router';
import { counted } from '../../../report/text.js';
import type { EstateSummary } from '../../api/explore.js';
import { usePageAddress } from '../addresses.js';
import { KindIcon, labelOf } from '../parts/asset.js';
import { PageHead } from '../parts/layout.js';
import { Empty } from '../parts/states.js';
import { fullDay } from '../times.js';
import { useLineageAddress } from './address.js';

export function Start({ summary: { counts, hubs, commit } }: { readonly summary: EstateSummary }) {
  const page = usePageAddress();
  const { asOf } = useLineageAddress();
  if (hubs.length === 0)
    return (
      <Empty icon={Waypoints} title="No models yet">
        <p>
          The project has no enabled model. <Link to={page('coverage')}>Coverage</Link> lists whatever could not be
          read.
        </p>
      </Empty>
    );
  const size = `${counted(counts.models, 'model')}, ${counted(counts.sources, 'source')} and ${counted(counts.columns, 'column')}`;
  const source = commit ? `at commit ${commit.sha.slice(0, 7)} of ${fullDay(commit.time)}` : 'in the work tree';
  return (
    <div className="page">
      <PageHead title="Lineage" lead={`${size}, ${source}. Search for any of them, or start from a busy one.`} />
      <h2 className="eyebrow">Most connected</h2>
      <ul className="tiles">
        {hubs.map((hub) => (
          <li key={hub.asset}>
            <Link className="card hub" to={page('lineage', { asset: hub.asset, asOf })}>
              <KindIcon kind={hub.kind} />
              <span className="two-lines">
                <strong className="clipped" title={hub.name}>
                  {labelOf(hub)}
                </strong>
                <span className="small muted clipped">{hub.detail}</span>
                <span className="small muted">
                  {counted(hub.inputs, 'input')} · {counted(hub.readers, 'model reads', 'models read')} it
                </span>
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </div>
  );
}
