import { Activity } from 'lucide-react';
import { Link } from 'react-router';
import { Line, LineChart, YAxis } from 'recharts';
import { MEASURES } from '../../../report/quantities.js';
import type { JobSummary } from '../../api/explore.js';
import { usePageAddress } from '../addresses.js';
import { useData } from '../api/repository.js';
import { KindIcon, labelOf } from '../parts/asset.js';
import { Badge } from '../parts/badge.js';
import { Ago } from '../parts/git.js';
import { Section, Table } from '../parts/layout.js';
import { Empty, Loaded } from '../parts/states.js';
import { seen } from '../parts/words.js';
import { MAIN_METRICS, NotMeasured } from './measures.js';

/** Something other than dbt writes these, under a name of its own. */
const LOADED = ['source', 'table', 'dataset'];

export function NoRuns({ title }: { readonly title: string }) {
  const page = usePageAddress();
  return (
    <div className="card">
      <Empty icon={Activity} title={title}>
        <p>
          Runs come from Snowflake and Airflow through <code>callisto sync</code>, and from OpenLineage events and dbt
          artifacts through <code>callisto ingest</code>.
        </p>
        <Link className="button" to={page('coverage')}>
          See what is connected
        </Link>
      </Empty>
    </div>
  );
}

function Sparkline({ values }: { readonly values: readonly number[] }) {
  return (
    <LineChart width={120} height={28} data={values.map((value) => ({ value }))} accessibilityLayer={false} aria-hidden>
      <YAxis hide domain={[0, 'dataMax']} />
      <Line
        dataKey="value"
        stroke="var(--accent)"
        strokeWidth={1.5}
        dot={false}
        activeDot={false}
        isAnimationActive={false}
      />
    </LineChart>
  );
}

function JobRow({ summary: { job, lastRun, typical, durations } }: { readonly summary: JobSummary }) {
  const page = usePageAddress();
  return (
    <tr>
      <th scope="row">
        <Link className="row tight" to={page('runtime', { asset: job.asset })}>
          <KindIcon kind={job.kind} /> {labelOf(job)}
          {LOADED.includes(job.kind) && <span className="small muted wide-only">by {seen(lastRun.job.name)}</span>}
        </Link>
      </th>
      {MAIN_METRICS.map((metric) => (
        <td key={metric} className="figure">
          {typical[metric] === undefined ? <NotMeasured /> : MEASURES[metric].format(typical[metric])}
        </td>
      ))}
      <td>{durations.length > 1 && <Sparkline values={durations} />}</td>
      <td className="figure">
        {lastRun.state !== 'success' && (
          <Badge tone={lastRun.state === 'failed' ? 'bad' : 'plain'}>{lastRun.state}</Badge>
        )}{' '}
        <Ago time={lastRun.startedAt} />
      </td>
    </tr>
  );
}

export function JobList() {
  return (
    <Loaded query={useData<{ jobs: JobSummary[]; more: boolean }>('/jobs')} what="Reading the runs">
      {({ jobs, more }) =>
        jobs.length === 0 ? (
          <NoRuns title="No runs in the last 30 days" />
        ) : (
          <Section
            title="Most time spent in the last 30 days"
            aside={`Medians of each job's latest runs.${more ? ' Search for any other.' : ''}`}
          >
            <Table
              columns={[
                'Job',
                ...MAIN_METRICS.map((metric) => `>${MEASURES[metric].title}`),
                'Duration, run by run',
                '>Last run',
              ]}
            >
              {jobs.map((summary) => (
                <JobRow key={summary.job.asset} summary={summary} />
              ))}
            </Table>
          </Section>
        )
      }
    </Loaded>
  );
}
