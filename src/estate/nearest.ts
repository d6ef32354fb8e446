/** Edits needed to turn one text into the other; swapping two neighbours is one edit. */
export function distance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  const at = (i: number, j: number): number => rows[i]?.[j] ?? Infinity;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const swap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(i - 2, j - 2) + 1 : Infinity;
      row.push(Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, at(i - 1, j - 1) + Number(a[i - 1] !== b[j - 1]), swap));
    }
  }
  return at(a.length, b.length);
}

/** The candidates that `typed` may be a slip for, or a part of, likeliest first. */
export function nearest(typed: string, candidates: Iterable<string>): string[] {
  const wanted = typed.toLowerCase();
  const tolerance = Math.max(1, Math.floor(wanted.length / 3));
  const score = (name: string): number => {
    const edits = Math.abs(name.length - wanted.length) > tolerance ? Infinity : distance(wanted, name);
    if (edits <= tolerance) return edits;
    return wanted.length > 2 && name.includes(wanted) ? tolerance + name.length : Infinity;
  };
  return [...new Set(candidates)]
    .map((name) => ({ name, score: score(name.toLowerCase()) }))
    .filter(({ score }) => score < Infinity)
    .sort((a, b) => a.score - b.score)
    .map(({ name }) => name);
}
