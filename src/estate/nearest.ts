import levenshtein from 'damerau-levenshtein';

/** Edits needed to turn one text into the other; swapping two neighbours is one edit. */
export const distance = (a: string, b: string): number => levenshtein(a, b).steps;

/** The candidates that `typed` may be a typo for, or a part of, likeliest first. */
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
