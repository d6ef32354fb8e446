import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Change, Suspect } from '../../../ask/index.js';
import { CHECK_TITLES } from '../../../report/check-titles.js';
import type { Text } from '../../../report/text.js';
import { usePageAddress } from '../addresses.js';
import { Badge, Owners } from '../parts/badge.js';
import { EditDiff } from '../parts/code.js';
import { FileLink, PullLink, titleOf } from '../parts/git.js';
import { Words } from '../parts/words.js';
import { moment } from '../times.js';

const EDITS_SHOWN = 3;

function Fact({ title, children }: { readonly title: string; readonly children: ReactNode }) {
  return (
    <div>
      <dt>{title}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function ChangeFacts({ change, timezone }: { readonly change: Change; readonly timezone: string }) {
  const { asset, column, from, to, commit, pullRequest, title, author, mergedAt, wentLive, inferred } = change;
  const page = usePageAddress();
  return (
    <>
      <Fact title="Change">
        <PullLink commit={{ sha: commit, pullRequest }} /> {titleOf(title)} <span className="muted">by {author}</span>
      </Fact>
      <Fact title="Merged">{moment(mergedAt, timezone)}</Fact>
      <Fact title="First run">
        {wentLive === undefined ? 'None is recorded' : moment(wentLive, timezone)}
        {inferred && <span className="muted"> (matched by time)</span>}
      </Fact>
      <Fact title="Version">
        <Link to={page('lineage', { asset, column, tab: 'versions', from, to })}>
          {from === undefined ? to : `${from} → ${to}`}
        </Link>
      </Fact>
    </>
  );
}

interface CauseCardProps {
  readonly cause: Suspect | null;
  readonly lead: Text | undefined;
  readonly timezone: string;
  readonly actions: ReactNode;
}

export function CauseCard({ cause, lead, timezone, actions }: CauseCardProps) {
  const tone = !cause ? 'unknown' : cause.confidence === 'likely' ? 'bad' : 'warn';
  return (
    <section className="card answer toned" data-tone={tone} aria-label="Cause">
      <div className="row">
        <Badge tone={tone}>
          {!cause ? 'No cause found' : cause.confidence === 'likely' ? 'Likely cause' : 'Best lead'}
        </Badge>
        {cause && <Badge>{CHECK_TITLES[cause.kind]}</Badge>}
      </div>
      <h2>
        <Words text={lead} />
      </h2>
      {cause && (
        <>
          <p className="muted">
            <Words text={cause.summary} />
          </p>
          {cause.change?.edits.slice(0, EDITS_SHOWN).map((edit, index) => (
            <div key={index} className="edit">
              {edit.after && (
                <span className="small muted">
                  <FileLink at={edit.after} revision={cause.commit} />
                </span>
              )}
              <EditDiff edit={edit} />
            </div>
          ))}
          <dl className="facts">
            {cause.change ? (
              <ChangeFacts change={cause.change} timezone={timezone} />
            ) : (
              <Fact title="When">{moment(cause.at, timezone)}</Fact>
            )}
            {!cause.change && cause.run && (
              <Fact title="Run">
                <code>{cause.run.job}</code> {cause.run.state}, by {cause.run.origin}
              </Fact>
            )}
            <Fact title="Owner">
              <Owners owners={cause.owners} />
            </Fact>
          </dl>
        </>
      )}
      {actions}
    </section>
  );
}
