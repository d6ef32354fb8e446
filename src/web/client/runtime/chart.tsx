import { Link } from 'react-router';
import {
  Area,
  AreaChart,
  CartesianGrid,
  ReferenceDot,
  ReferenceLine,
  ResponsiveContainer,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts';
import { DAY } from '../../../runtime/durations.js';
import type { JobHistory, RunPoint, VersionBoundary } from '../../api/explore.js';
import { jobLabel } from '../../../runtime/version.js';
import { commitLabel, titleOf, usePullAddress } from '../parts/git.js';
import { moment, shortDay } from '../times.js';

export interface ChartLine {
  readonly name: string;
  readonly points: readonly RunPoint[];
}

interface ChartProps {
  readonly title: string;
  readonly history: JobHistory;
  readonly lines: readonly ChartLine[];
  readonly format: (value: number) => string;
}

type Row = Omit<RunPoint, 'value'> & { readonly values: (number | undefined)[] };

export const LINE_COLOURS = [1, 2, 3, 4, 5, 6].map((place) => `var(--series-${place})`);
const TICKS = 6;
const MOST_DOTS = 60;
/** A boundary nearer than this share of the period to the next labelled one has no room for its label. */
const LABEL_ROOM = 0.13;
const TICK = { fill: 'var(--muted)', fontSize: 11 };

function rowsOf(lines: readonly ChartLine[]): Row[] {
  const rows = new Map<number, Row>();
  for (const [index, { points }] of lines.entries())
    for (const { value, ...run } of points) {
      const row = rows.get(run.startedAt) ?? { ...run, values: [] };
      row.values[index] = value;
      rows.set(run.startedAt, row);
    }
  return [...rows.values()].sort((a, b) => a.startedAt - b.startedAt);
}

function midnights(from: number, to: number): number[] {
  const step = Math.ceil((to - from) / DAY / TICKS) * DAY;
  const first = Math.ceil(from / DAY) * DAY;
  return Array.from({ length: TICKS + 1 }, (_, index) => first + index * step).filter((time) => time <= to);
}

function labelled({ boundaries, from, to }: JobHistory): Set<VersionBoundary> {
  const kept: VersionBoundary[] = [];
  for (const boundary of boundaries.toSorted((a, b) => b.at - a.at))
    if ((kept.at(-1)?.at ?? Infinity) - boundary.at > (to - from) * LABEL_ROOM) kept.push(boundary);
  return new Set(kept);
}

interface MarkProps {
  readonly boundary: VersionBoundary;
  readonly hasRoom: boolean;
  /** Recharts adds it. */
  readonly viewBox?: { readonly x: number; readonly y: number };
}

function BoundaryMark({ boundary: { label, commit, inferred }, hasRoom, viewBox = { x: 0, y: 0 } }: MarkProps) {
  const title = `${label}, from ${commitLabel(commit)}: ${titleOf(commit.subject)}${inferred ? ' (matched by time)' : ''}`;
  return (
    <Link className="boundary" to={usePullAddress()(commit)} aria-label={title}>
      <title>{title}</title>
      <circle cx={viewBox.x} cy={viewBox.y} r={4} />
      {hasRoom && (
        <text x={viewBox.x + 4} y={viewBox.y - 9} textAnchor="end">
          {commit.pullRequest === undefined ? label : `${label} #${commit.pullRequest}`}
        </text>
      )}
    </Link>
  );
}

function RunTip({ row, lines, format }: Pick<ChartProps, 'lines' | 'format'> & { readonly row: Row | undefined }) {
  if (!row) return null;
  const { startedAt, version, mode, values } = row;
  return (
    <div className="chart-tip">
      <div className="muted">
        {[moment(startedAt), version && jobLabel({ number: version }), mode].filter(Boolean).join(' · ')}
      </div>
      {lines.map(
        ({ name }, index) =>
          values[index] !== undefined && (
            <div key={name} className="row spread">
              {name} <strong>{format(values[index])}</strong>
            </div>
          ),
      )}
    </div>
  );
}

/** Figures over time, from zero, with a line where each version first ran and a mark at each failed run. */
export function RunChart({ title, history, lines, format }: ChartProps) {
  const { from, to, boundaries, failures } = history;
  const rows = rowsOf(lines);
  const withLabels = labelled(history);
  return (
    <div className="chart">
      <ResponsiveContainer width="100%" height={220}>
        <AreaChart data={rows} margin={{ top: 26, right: 18, bottom: 0, left: 0 }} aria-label={title}>
          <CartesianGrid vertical={false} stroke="var(--border)" />
          <XAxis
            dataKey="startedAt"
            type="number"
            domain={[from, to]}
            ticks={midnights(from, to)}
            tickFormatter={shortDay}
            tick={TICK}
            tickLine={false}
            stroke="var(--border-strong)"
          />
          <YAxis
            width={64}
            padding={{ top: 14 }}
            tickFormatter={(value: number) => (value === 0 ? '0' : format(value))}
            tick={TICK}
            tickLine={false}
            axisLine={false}
          />
          <Tooltip
            isAnimationActive={false}
            cursor={{ stroke: 'var(--border-strong)' }}
            content={({ label }) => (
              <RunTip row={rows.find(({ startedAt }) => startedAt === label)} lines={lines} format={format} />
            )}
          />
          {lines.map(({ name }, index) => (
            <Area
              key={name}
              name={name}
              dataKey={({ values }: Row) => values[index]}
              connectNulls
              stroke={LINE_COLOURS[index]}
              strokeWidth={2}
              fill={LINE_COLOURS[index]}
              fillOpacity={lines.length > 1 ? 0.03 : 0.09}
              dot={rows.length <= MOST_DOTS && { r: 2, fillOpacity: 1, strokeWidth: 1 }}
              isAnimationActive={false}
            />
          ))}
          {boundaries.map((boundary) => (
            <ReferenceLine
              key={boundary.label}
              x={boundary.at}
              stroke="var(--faint)"
              strokeDasharray="3 3"
              label={<BoundaryMark boundary={boundary} hasRoom={withLabels.has(boundary)} />}
            />
          ))}
          {failures.map((time) => (
            <ReferenceDot key={time} x={time} y={0} r={4} fill="var(--bad)" stroke="var(--surface)" />
          ))}
        </AreaChart>
      </ResponsiveContainer>
    </div>
  );
}
