import { Activity, Crosshair, X } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import { counted, webAddress } from '../../../report/text.js';
import type { AssetDetail } from '../../api/explore.js';
import { usePageAddress } from '../addresses.js';
import { useData } from '../api/repository.js';
import { KindIcon, kindTitle, labelOf } from '../parts/asset.js';
import { Owners } from '../parts/badge.js';
import { Callout } from '../parts/callout.js';
import { Sql } from '../parts/code.js';
import { CopyButton } from '../parts/copy-button.js';
import { FileLink } from '../parts/git.js';
import { Choice, FirstFew } from '../parts/layout.js';
import { ProblemText } from '../parts/problems.js';
import { Loaded } from '../parts/states.js';
import { OutsideLink, seen } from '../parts/words.js';
import { useLineageAddress } from './address.js';
import { Versions } from './versions.js';

interface DetailProps {
  readonly detail: AssetDetail;
}

const FILTER_FROM = 12;

function Columns({ detail: { asset, columns, open } }: DetailProps) {
  const address = useLineageAddress();
  const [filter, setFilter] = useState('');
  const matching = columns.filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase()));
  const isFollowed = (name: string) => asset === address.asset && name.toLowerCase() === address.column?.toLowerCase();
  return (
    <div>
      <h3 className="eyebrow">{counted(columns.length, open ? 'known column' : 'column')}</h3>
      {columns.length > FILTER_FROM && (
        <input
          type="search"
          aria-label="Filter columns"
          placeholder="Filter columns"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
      )}
      <ul className="column-list">
        {matching.map(({ name, type }) => (
          <li key={name}>
            <button
              aria-pressed={isFollowed(name)}
              onClick={() => address.focusOn({ asset, column: isFollowed(name) ? undefined : name })}
            >
              <span className="name">{seen(name)}</span> <span className="small muted">{type?.toLowerCase()}</span>
            </button>
          </li>
        ))}
      </ul>
      {columns.length > 0 && matching.length === 0 && <p className="muted">No column has a name like that.</p>}
    </div>
  );
}

function Overview({ detail }: DetailProps) {
  const { relation, location, owners, url, status, problems, tests, columns } = detail;
  return (
    <>
      {status === 'unmapped' && (
        <Callout tone="unknown">
          Not mapped: something refers to it, but neither its columns nor what writes it is known.
        </Callout>
      )}
      <FirstFew items={problems} limit={3}>
        {(shown) =>
          shown.map((problem, index) => (
            <Callout key={index} tone={problem.severity === 'fault' ? 'warn' : 'unknown'}>
              <ProblemText problem={problem} />
            </Callout>
          ))
        }
      </FirstFew>
      <dl className="properties">
        <dt>Owners</dt>
        <dd>
          <Owners owners={owners} />
        </dd>
        {relation !== undefined && (
          <>
            <dt>Relation</dt>
            <dd className="name">{seen(relation)}</dd>
          </>
        )}
        {location && (
          <>
            <dt>File</dt>
            <dd>
              <FileLink at={location} />
            </dd>
          </>
        )}
        {webAddress(url) && (
          <>
            <dt>Address</dt>
            <dd>
              <OutsideLink to={url}>{url}</OutsideLink>
            </dd>
          </>
        )}
        {tests > 0 && (
          <>
            <dt>Tests</dt>
            <dd>{tests}</dd>
          </>
        )}
      </dl>
      {columns.length > 0 && <Columns detail={detail} />}
    </>
  );
}

function Queries({ detail: { sql } }: DetailProps) {
  return sql.map(({ branch, text }) => {
    const title = sql.length === 1 ? 'As rendered' : branch === 'full' ? 'Full refresh' : 'Incremental run';
    return (
      <div key={branch}>
        <div className="row spread">
          <h3 className="eyebrow">{title}</h3>
          <CopyButton text={text} label="Copy" quiet />
        </div>
        <Sql code={text} label={`SQL: ${title}`} />
      </div>
    );
  });
}

function Details({ detail }: DetailProps) {
  const { asset: focus, column, tab: asked, set, focusOn } = useLineageAddress();
  const page = usePageAddress();
  const { asset, sql, hasVersions, canRun } = detail;
  const tabs = [
    ['overview', 'Overview'] as const,
    ...(sql.length > 0 ? [['sql', 'SQL'] as const] : []),
    ...(hasVersions ? [['versions', 'Versions'] as const] : []),
  ];
  const tab = tabs.find(([name]) => name === asked)?.[0] ?? 'overview';
  return (
    <>
      <header>
        <KindIcon kind={detail.kind} />
        <div className="two-lines">
          <h2>{labelOf(detail)}</h2>
          <span className="small muted">{kindTitle(detail)}</span>
        </div>
      </header>
      <div className="panel-bar">
        <Choice
          look="tabs"
          label="Details"
          value={tab}
          options={tabs}
          onChange={(name) => set({ tab: name === 'overview' ? undefined : name }, { replace: true })}
        />
        {asset !== focus && (
          <button className="button quiet small" onClick={() => focusOn({ asset })}>
            <Crosshair /> Centre
          </button>
        )}
        {canRun && (
          <Link className="button quiet small" to={page('runtime', { asset })}>
            <Activity /> Runs
          </Link>
        )}
      </div>
      <div className="panel-body" key={tab}>
        {tab === 'overview' && <Overview detail={detail} />}
        {tab === 'sql' && <Queries detail={detail} />}
        {tab === 'versions' && <Versions asset={asset} column={asset === focus ? column : undefined} />}
      </div>
    </>
  );
}

export function SidePanel({ id }: { readonly id: string }) {
  const { asOf, tab, set } = useLineageAddress();
  const query = useData<AssetDetail>('/asset', { asset: id, asOf }, { keep: true });
  return (
    <aside className={tab === undefined ? 'panel' : 'panel wide'} aria-label="Side panel">
      <button
        className="button quiet icon close"
        aria-label="Close the panel"
        onClick={() => set({ panel: 'closed' }, { replace: true })}
      >
        <X />
      </button>
      <Loaded query={query} what="Loading">
        {(detail) => <Details detail={detail} />}
      </Loaded>
    </aside>
  );
}
