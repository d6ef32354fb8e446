import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { MEASURES } from '../../../report/quantities.js';
import type { FullReport, FullRuntime, FullRuntimeRow, PullResponse } from '../../api/pulls.js';
import { usePageAddress } from '../addresses.js';
import { Movement } from '../parts/badge.js';
import { Callout } from '../parts/callout.js';
import { FirstFew, Section, Table } from '../parts/layout.js';
import { seen, Words } from '../parts/words.js';

const JOBS_SHOWN = 4;

function Job({
  job,
  label,
  children,
}: {
  job: Pick<FullRuntime, 'asset' | 'name' | 'lines'>;
  label: string;
  children: ReactNode;
}) {
  const page = usePageAddress();
  return (
    <div className="job">
      <p>
        <Link className="name" to={page('runtime', { asset: job.asset })}>
          <strong>{seen(job.name)}</strong>
        </Link>{' '}
        <span className="muted">{label}</span>
      </p>
      {children}
      {job.lines.map((line, index) => (
        <p key={index}>
          <Words text={line} />
        </p>
      ))}
    </div>
  );
}

function Row({ row: { title, before, after, change }, predicted }: { row: FullRuntimeRow; predicted?: string }) {
  return (
    <tr>
      <th scope="row">
        <Words text={title} />
      </th>
      <td className="figure">{before}</td>
      {predicted !== undefined && <td className="figure">{predicted || <span className="faint">–</span>}</td>}
      <td className="figure">{after}</td>
      <td className="figure">
        <Movement text={change} isCost={title[0] !== MEASURES.rows.title} />
      </td>
    </tr>
  );
}

export function RuntimeSection({ runtime: { status, jobs } }: Pick<FullReport, 'runtime'>) {
  if (jobs.length === 0)
    return (
      status && (
        <Callout>
          <strong>Runtime:</strong> <Words text={status} />
        </Callout>
      )
    );
  return (
    <Section title="What it costs to run" count={jobs.length > 1 ? jobs.length : undefined}>
      <FirstFew items={jobs} limit={JOBS_SHOWN}>
        {(shown) =>
          shown.map((job) => (
            <Job key={job.asset} job={job} label={job.label}>
              {job.rows.length > 0 && (
                <Table columns={['Measure', '>Before', job.kind === 'estimated' ? '>Estimated' : '>After', '>Change']}>
                  {job.rows.map((row, index) => (
                    <Row key={index} row={row} />
                  ))}
                </Table>
              )}
            </Job>
          ))
        }
      </FirstFew>
    </Section>
  );
}

export function ActualsSection({ actuals }: Pick<PullResponse, 'actuals'>) {
  if (actuals.state === 'waiting')
    return <Callout>Production has not run this change yet. Its actual figures will appear here.</Callout>;
  if (actuals.state !== 'measured') return null;
  return (
    <Section title="Estimate against actual">
      {actuals.jobs.map((job) => (
        <Job key={job.asset} job={job} label={`since the merge (measured: ${job.runs})`}>
          <Table columns={['Measure', '>Before', `>${job.foreseen}`, '>Actual', '>Change']}>
            {job.rows.map((row, index) => (
              <Row key={index} row={row} predicted={row.predicted} />
            ))}
          </Table>
        </Job>
      ))}
    </Section>
  );
}
