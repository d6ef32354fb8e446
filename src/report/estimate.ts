import type { CostCause, Estimate, Forecast } from '../impact/index.js';
import { shortName } from '../runtime/dataset.js';
import { bytes, factor, records } from './quantities.js';
import { code, names, type Text } from './text.js';

const MAX_CAUSES = 4;

const CAUSES: Record<CostCause['kind'], (table: Text, columns: Text) => Text> = {
  'new-source': (table) => ['Starts reading ', table],
  'extra-scan': (table) => ['Reads ', table, ' once more'],
  'dropped-scan': (table) => ['Drops a read of ', table],
  'lost-filter': (table, columns) => ['Loses its filter on ', columns, ' of ', table],
  'new-filter': (table, columns) => ['Gains a filter on ', columns, ' of ', table],
  'weak-filter': (table, columns) => [
    'Gains a filter on ',
    columns,
    ' of ',
    table,
    ', which saves scanning only if it is stored in that order',
  ],
  'wider-filter': (table, columns) => ['Widens its filter on ', columns, ' of ', table],
  'narrower-filter': (table, columns) => ['Narrows its filter on ', columns, ' of ', table],
  'changed-filter': (table, columns) => ['Changes its filter on ', columns, ' of ', table],
  'lost-incremental': (table, columns) => ['Loses its incremental predicate on ', columns, ' of ', table],
  'new-incremental': (table, columns) => ['Gains an incremental predicate on ', columns, ' of ', table],
  'more-columns': (table, columns) => ['Also reads ', columns, ' of ', table],
  'fewer-columns': (table, columns) => ['No longer reads ', columns, ' of ', table],
  'fan-out': (table) => ['Joins ', table, ' on columns not known to be unique, so its rows may multiply'],
  'becomes-view': () => 'Is no longer stored: building it scans nothing, and every query that reads it does its work',
};

function causeLine({ kind, relation, columns, rows, bytes: size, rowsRead }: CostCause): Text {
  const figures = [
    rows !== undefined && `${records(rows)} rows`,
    size !== undefined && bytes(size),
    rowsRead !== undefined && `a run now reads ${records(rowsRead)}`,
  ].filter(Boolean);
  return [
    CAUSES[kind](code(shortName(relation)), names(columns, 3)),
    figures.length > 0 ? ` (${figures.join(', ')}).` : '.',
  ];
}

export const factorRange = ({ before, low, high }: Forecast): string =>
  `${factor(low / before)}–${factor(high / before)}×`;

export const rangeOf = ({ low, high }: Forecast, format: (value: number) => string): string =>
  `${format(low)} to ${format(high)}`;

const DIRECTIONS: Record<Estimate['direction'], string> = {
  up: 'It is likely to scan more.',
  down: 'It is likely to scan less.',
  unchanged: 'It is likely to scan about the same.',
  unclear: 'It may scan more or less.',
};

export function estimateRows({ bytesScanned, recordsRead }: Estimate) {
  const row = (title: string, forecast: Forecast | undefined, format: (value: number) => string) =>
    forecast
      ? [
          {
            title,
            before: format(forecast.before),
            after: rangeOf(forecast, format),
            change: forecast.before > 0 ? factorRange(forecast) : '',
          },
        ]
      : [];
  return [...row('Bytes scanned', bytesScanned, bytes), ...row('Records read', recordsRead, records)];
}

export function estimateLines(estimate: Estimate, inFull = false): Text[] {
  const { causes, direction } = estimate;
  const room = inFull ? causes.length : MAX_CAUSES;
  const ranged = estimateRows(estimate).length > 0 || causes[0]?.kind === 'becomes-view';
  return [
    ...(ranged ? [] : [`${DIRECTIONS[direction]} Too little is recorded to give a range.`]),
    ...causes.slice(0, room).map(causeLine),
    ...(causes.length > room ? [`Further causes not listed: ${causes.length - room}.`] : []),
  ];
}
