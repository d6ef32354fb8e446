/** What a change will scan, as a range, from its code and the recorded size of each input. */
import type {
  CostCause,
  CostDirection,
  Estimate,
  Forecast,
  JobBranch,
  JobChange,
  JobSide,
  Scan,
} from '../impact/index.js';
import { relationDataset } from './dataset.js';
import { boundMove } from './filters.js';
import type { Run } from './observation.js';
import { causesOf, type ScanChange, scanChanges } from './scan-changes.js';
import { countsReads, inUsualMode, readsOf, samplesOf, sum, typical, usualMode } from './statistics.js';

export interface TableSize {
  readonly rows?: number;
  readonly bytes?: number;
  readonly width?: number;
}

type Range = readonly [low: number, high: number];

/** With fewer runs than this, today's cost is not known well enough to scale. */
const LEAST_RUNS = 3;

/** The share of a table that a filter may leave to be scanned. It may skip nothing, if the table is not in its order. */
const KEPT: Record<Scan['filters'][number]['kind'], Range> = {
  incremental: [0.001, 1],
  equality: [0.01, 1],
  range: [0.02, 1],
  other: [0.1, 1],
  exclusion: [0.5, 1],
};
/** A column may be this many times larger or smaller than the table's average. */
const COLUMN_SPREAD = 2;
/** Tables grow between their last sighting and the run. */
const DRIFT = 0.05;

const times = (a: Range, b: Range): Range => [a[0] * b[0], a[1] * b[1]];
const exactly = (value: number): Range => [value, value];
const keptBy = (filters: Scan['filters']): Range => filters.map(({ kind }) => KEPT[kind]).reduce(times, [1, 1]);

/** One read with the figures recorded for it. `rowsRead` and `bytesRead` are its part of today's run. */
interface Sized extends ScanChange {
  readonly size: TableSize;
  readonly rowsRead?: number;
  readonly bytesRead?: number;
  /** It reads the model's own table, as for `max(loaded_at)`, which metadata may answer. */
  readonly isOwn: boolean;
  /** Today's runs name it among their inputs, with or without a figure. */
  readonly isListed: boolean;
}

/** The share of the table that is scanned today, and after the change. */
function shares({ before, after, lost, gained, size, rowsRead, isOwn }: Sized): { was: Range; is: Range } {
  const measured = rowsRead !== undefined && size.rows ? exactly(Math.min(1, rowsRead / size.rows)) : undefined;
  const was = before ? (measured ?? keptBy(before.filters)) : exactly(0);
  if (!after) return { was, is: exactly(0) };
  if (!before) return { was, is: isOwn ? [0, 1] : keptBy(after.filters) };
  const move = boundMove(lost, gained);
  if (lost.length === 0 || move === 'narrower') return { was, is: times(was, keptBy(gained)) };
  if (move === 'wider') return { was, is: [was[0], 1] };
  return { was, is: [Math.max(was[0] * keptBy(gained)[0], keptBy(after.filters)[0]), 1] };
}

const keepsRows = ({ before, after, lost, gained }: Sized): boolean =>
  before !== undefined && after !== undefined && lost.length + gained.length === 0;

/** How many more records it will read. */
function extraRows(scan: Sized): Range | undefined {
  const { after, lost, gained, size, rowsRead } = scan;
  if (keepsRows(scan)) return exactly(0);
  if (rowsRead !== undefined && lost.length === 0) {
    const [low, high] = after ? keptBy(gained) : exactly(0);
    return [(low - 1) * rowsRead, (high - 1) * rowsRead];
  }
  if (size.rows === undefined) return undefined;
  const { was, is } = shares(scan);
  return [(is[0] - was[1]) * size.rows, (is[1] - was[0]) * size.rows];
}

/** The share of a row's bytes that some columns hold. */
function columnShare({ columns, width }: Scan, size: TableSize): Range {
  const all = size.width ?? width;
  if (columns.includes('*') || (size.width !== undefined && columns.length >= size.width)) return exactly(1);
  if (all === undefined) return [0, 1];
  const share = columns.length / all;
  return [Math.min(1, share) / COLUMN_SPREAD, Math.min(1, share * COLUMN_SPREAD)];
}

/** How many more bytes it will scan. Today's read cannot be more than `scanned`, the whole of today's run. */
function extraBytes(scan: Sized, scanned: number): Range | undefined {
  const { before, after, size, bytesRead } = scan;
  if (keepsRows(scan) && causesOf(scan, true).length === 0) return exactly(0);
  if (size.bytes === undefined) return undefined;
  const { was, is } = shares(scan);
  const bytesOf = (side: Scan | undefined, share: Range): Range =>
    side ? times(times(share, columnShare(side, size)), exactly(size.bytes ?? 0)) : exactly(0);
  const modelled = bytesOf(before, was);
  const today: Range =
    bytesRead === undefined ? [Math.min(modelled[0], scanned), Math.min(modelled[1], scanned)] : exactly(bytesRead);
  const next = bytesOf(after, is);
  const [low, high] = [next[0] - today[1], next[1] - today[0]];
  // The two sides' uncertainties are largely the same one, so a change that only adds cannot come out as a saving.
  const direction = directionOf(causesOf(scan, true));
  if (direction === 'up') return [Math.max(0, low), Math.max(0, high)];
  return direction === 'down' ? [Math.min(0, low), Math.min(0, high)] : [low, high];
}

function forecast(before: number | undefined, extras: readonly (Range | undefined)[]): Forecast | undefined {
  if (before === undefined || !extras.every((extra) => extra !== undefined)) return undefined;
  const end = (at: 0 | 1): number => Math.max(0, before + sum(extras.map((extra) => extra[at])));
  return { before, low: end(0) * (1 - DRIFT), high: end(1) * (1 + DRIFT) };
}

const PUSHES: Record<CostCause['kind'], CostDirection> = {
  'new-source': 'up',
  'extra-scan': 'up',
  'lost-filter': 'up',
  'lost-incremental': 'up',
  'more-columns': 'up',
  'dropped-scan': 'down',
  'new-filter': 'down',
  'new-incremental': 'down',
  'fewer-columns': 'down',
  'becomes-view': 'down',
  'wider-filter': 'up',
  'narrower-filter': 'down',
  'weak-filter': 'unchanged',
  'changed-filter': 'unclear',
  'fan-out': 'unchanged',
};

function directionOf(causes: readonly CostCause[], range?: Forecast): CostDirection {
  const pushes = causes.map(({ kind }) => PUSHES[kind]).filter((push) => push !== 'unchanged');
  const [only = 'unchanged', ...others] = new Set(pushes);
  if (!range) return others.length === 0 ? only : 'unclear';
  const mayRise = range.high / (1 + DRIFT) > range.before * (1 + DRIFT);
  const mayFall = range.low / (1 - DRIFT) < range.before * (1 - DRIFT);
  if (mayRise && mayFall) return others.length === 0 ? only : 'unclear';
  if (only === 'unchanged' || mayRise === mayFall) return 'unchanged';
  const shown = mayRise ? 'up' : 'down';
  // When the range only allows the opposite of its one cause, that cause has no room to act.
  return others.length === 0 && only !== 'unclear' && only !== shown ? 'unchanged' : shown;
}

export const isStored = ({ materialized }: JobSide): boolean => materialized !== 'view' && materialized !== 'ephemeral';

/** What an ordinary run executes. Building a view scans nothing. */
function ordinary(side: JobSide | undefined, alwaysRefreshed: boolean): JobBranch {
  if (!side || !isStored(side)) return { scans: [], looseJoins: [] };
  return alwaysRefreshed ? side.full : (side.incremental ?? side.full);
}

/** `baseline` is production's recent runs, and `sizes` is by dataset. Undefined when a query could not be analysed. */
export function estimateCost(
  job: JobChange,
  baseline: readonly Run[],
  sizes: ReadonlyMap<string, TableSize>,
): Estimate | undefined {
  const alwaysRefreshed = job.before?.incremental !== undefined && usualMode(baseline) === 'full';
  const [was, is] = [ordinary(job.before, alwaysRefreshed), ordinary(job.after, alwaysRefreshed)];
  if (!isStored(job.after))
    return {
      direction: 'down',
      recordsDirection: 'down',
      causes: [{ kind: 'becomes-view', relation: job.after.relation, columns: [] }],
    };
  const { scans } = was;
  if (!scans || !is.scans) return undefined;

  const counted = samplesOf(inUsualMode(baseline).filter(countsReads))[0] ?? [];
  const readsToday = (asset: string | undefined): number => scans.filter((scan) => scan.asset === asset).length;
  const changes = scanChanges(scans, is.scans).map((change): Sized => {
    const { relation, before, after } = change;
    const dataset = relationDataset(job.dialect, before?.relation ?? relation);
    // A run that lists a view, and not the tables behind it, says nothing of them.
    const isListed =
      before !== undefined && counted.some(({ inputs }) => inputs.some((input) => input.dataset === dataset));
    const part = (unit: 'rows' | 'bytes'): number | undefined => {
      const read = isListed ? readsOf(counted, dataset, unit) : undefined;
      return read && read.median / readsToday(before?.asset);
    };
    const size = sizes.get(relationDataset(job.dialect, relation)) ?? {};
    return {
      ...change,
      size,
      isListed,
      rowsRead: part('rows'),
      bytesRead: part('bytes'),
      isOwn: (after ?? before)?.asset === job.id,
    };
  });

  const scanCauses = changes
    .filter(({ isOwn }) => !isOwn)
    .flatMap((scan) =>
      causesOf(scan, readsToday(scan.after?.asset) > 0).map((cause) => ({
        ...cause,
        rows: scan.size.rows,
        bytes: scan.size.bytes,
        rowsRead: scan.rowsRead,
      })),
    );
  const fanOuts = [...new Set(is.looseJoins)]
    .filter((relation) => job.before && !was.looseJoins.includes(relation))
    .map((relation): CostCause => ({ kind: 'fan-out', relation, columns: [] }));
  const causes = [...scanCauses.sort((a, b) => (b.bytes ?? b.rows ?? 0) - (a.bytes ?? a.rows ?? 0)), ...fanOuts];

  const bytes = typical(baseline, 'bytesScanned');
  const scanned = bytes && bytes.runs >= LEAST_RUNS ? bytes.median : undefined;
  const datasets = [...new Set(counted.flatMap(({ inputs }) => inputs.map(({ dataset }) => dataset)))];
  const read = sum(datasets.map((dataset) => readsOf(counted, dataset, 'rows')?.median ?? 0));
  // A total that lacks one of the tables is not what a run reads.
  const isWhole = changes.every(({ isOwn, isListed, rowsRead }) => isOwn || !isListed || rowsRead !== undefined);
  const recordsRead = forecast(isWhole && counted.length >= LEAST_RUNS ? read : undefined, changes.map(extraRows));
  const bytesScanned = forecast(
    scanned,
    changes.map((scan) => extraBytes(scan, scanned ?? 0)),
  );
  // A filter reads its column, but a column more or less weighs little beside the rows that it skips.
  const ofRows = causes.filter(({ kind }) => kind !== 'more-columns' && kind !== 'fewer-columns');
  const byRows = directionOf(ofRows, recordsRead ?? bytesScanned);
  return {
    direction: byRows === 'unchanged' ? directionOf(causes, bytesScanned) : byRows,
    recordsDirection: byRows,
    causes,
    bytesScanned,
    recordsRead,
  };
}
