export interface Csv {
  /** A blank line is a record without cells. */
  readonly records: readonly (readonly string[])[];
  /** The line on which each record starts. */
  readonly lines: readonly number[];
}

/**
 * Splits CSV as Python's reader does, which dbt uses and no library here follows: a quote counts only at the start of
 * a cell, text may follow the closing quote, and a quote that is never closed runs to the end.
 */
export function readCsv(text: string, delimiter: string): Csv {
  const [records, lines]: [string[][], number[]] = [[], []];
  let [at, line] = [0, 1];
  const quoted = (): string => {
    let end = text.indexOf('"', at + 1);
    while (end >= 0 && text[end + 1] === '"') end = text.indexOf('"', end + 2);
    const inner = text.slice(at + 1, end < 0 ? undefined : end);
    at = end < 0 ? text.length : end + 1;
    if (inner.includes('\n')) line += inner.split('\n').length - 1;
    return inner.replaceAll('""', '"');
  };
  while (at < text.length) {
    const cells: string[] = [];
    lines.push(line);
    for (let isOpen = text[at] !== '\n'; isOpen;) {
      const prefix = text[at] === '"' ? quoted() : '';
      const start = at;
      while (at < text.length && text[at] !== delimiter && text[at] !== '\n') at++;
      cells.push(prefix + text.slice(start, at));
      isOpen = text[at] === delimiter;
      if (isOpen) at++;
    }
    records.push(cells);
    at++;
    line++;
  }
  return { records, lines };
}
