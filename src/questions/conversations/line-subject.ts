import type { Asset, Estate, Location } from '../../estate/index.js';

export interface LineSubject {
  readonly asset: string;
  readonly column?: string;
  /** As a question would name it. */
  readonly name: string;
}

/** The one column that the line computes. A line of joins, or of several columns, stands for the whole model. */
function columnAt({ columns }: Asset, file: string, line: number): string | undefined {
  const starting = columns.filter((column) => column.line === line);
  const reading = columns.filter(({ sources }) => sources.some((edge) => edge.file === file && edge.line === line));
  const [only, ...others] = starting.length > 0 ? starting : reading;
  return others.length === 0 ? only?.name : undefined;
}

/** What a comment on a file is about. In YAML, that is the nearest source or exposure at or above its line. */
export function subjectAt(estate: Estate, file: string, line?: number): LineSubject | undefined {
  const isHere = ({ location }: { location: Location }) => location.file === file;
  const defined = [
    ...estate.assets.filter(({ kind }) => kind !== 'table'),
    ...estate.consumers.filter(({ kind }) => kind !== 'test'),
  ].filter(isHere);
  const above = defined.filter(({ location }) => location.line <= (line ?? (defined.length === 1 ? Infinity : 0)));
  const found = above.toSorted((a, b) => a.location.line - b.location.line).at(-1);
  if (found === undefined) return undefined;
  const column = 'columns' in found && line !== undefined ? columnAt(found, file, line) : undefined;
  return { asset: found.id, column, name: column === undefined ? found.name : `${found.name}.${column}` };
}

export function holds({ assets, consumers }: Estate, { asset, column }: LineSubject): boolean {
  if (column === undefined) return [...assets, ...consumers].some(({ id }) => id === asset);
  return assets.some(({ id, columns }) => id === asset && columns.some(({ name }) => name === column));
}
