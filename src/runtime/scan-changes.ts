import type { CostCause, Scan } from '../impact/index.js';
import { boundMove, likelyPrunes } from './filters.js';

/** One read of a table before and after a change. A side is absent where that read is not made. */
export interface ScanChange {
  readonly relation: string;
  readonly before?: Scan;
  readonly after?: Scan;
  readonly lost: Scan['filters'];
  readonly gained: Scan['filters'];
}

const without = (filters: Scan['filters'], others: Scan['filters']): Scan['filters'] =>
  filters.filter(({ key }) => !others.some((other) => other.key === key));

const changeOf = (relation: string, before?: Scan, after?: Scan): ScanChange => ({
  relation,
  before,
  after,
  lost: before && after ? without(before.filters, after.filters) : [],
  gained: before && after ? without(after.filters, before.filters) : [],
});

/** Pairs each table's reads, those with the same filters first. */
export function scanChanges(before: readonly Scan[], after: readonly Scan[]): ScanChange[] {
  const unpaired = new Set(before);
  const take = (scan: Scan, exact: boolean): Scan | undefined => {
    const found = [...unpaired].find((old) => {
      const { lost, gained } = changeOf(scan.relation, old, scan);
      return old.asset === scan.asset && (!exact || lost.length + gained.length === 0);
    });
    if (found) unpaired.delete(found);
    return found;
  };
  const twins = after.map((scan) => take(scan, true));
  const kept = after.map((scan, at) => changeOf(scan.relation, twins[at] ?? take(scan, false), scan));
  return [...kept, ...[...unpaired].map((scan) => changeOf(scan.relation, scan))];
}

const isIncremental = (filters: Scan['filters']): boolean => filters.some(({ kind }) => kind === 'incremental');
const columnsIn = (filters: Scan['filters']): string[] => [...new Set(filters.flatMap(({ columns }) => columns))];

function filterChange({ lost, gained }: ScanChange): CostCause['kind'] | undefined {
  if (lost.length > 0 && gained.length > 0) return `${boundMove(lost, gained) ?? 'changed'}-filter`;
  if (lost.length > 0) return isIncremental(lost) ? 'lost-incremental' : 'lost-filter';
  if (isIncremental(gained)) return 'new-incremental';
  if (gained.length === 0) return undefined;
  return gained.some(likelyPrunes) ? 'new-filter' : 'weak-filter';
}

export function causesOf(change: ScanChange, readBefore: boolean): CostCause[] {
  const { relation, before, after, lost, gained } = change;
  const cause = (kind: CostCause['kind'], columns: readonly string[] = []): CostCause => ({ kind, relation, columns });
  if (!before) return [cause(readBefore ? 'extra-scan' : 'new-source')];
  if (!after) return [cause('dropped-scan')];
  const filtering = filterChange(change);
  const causes = filtering ? [cause(filtering, columnsIn([...lost, ...gained]))] : [];
  const added = after.columns.filter((column) => !before.columns.includes(column));
  const dropped = before.columns.filter((column) => !after.columns.includes(column));
  if (added.length > dropped.length) causes.push(cause('more-columns', added));
  if (added.length < dropped.length) causes.push(cause('fewer-columns', dropped));
  return causes;
}
