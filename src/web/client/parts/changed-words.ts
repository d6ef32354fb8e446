import { diffWordsWithSpace } from 'diff';

/** Offsets in a line's text, from the first up to the second. */
export type Range = readonly [from: number, to: number];

/** Past this, the two sides are too unlike for single words to matter. */
const MOST_EDITS = 60;

function rangesByLine(parts: readonly { readonly value: string; readonly isChanged: boolean }[]): Range[][] {
  const lines: Range[][] = [[]];
  let offset = 0;
  for (const { value, isChanged } of parts)
    for (const [index, piece] of value.split('\n').entries()) {
      if (index > 0) lines.push([]);
      const from = index > 0 ? 0 : offset;
      offset = from + piece.length;
      if (isChanged && piece !== '') lines.at(-1)?.push([from, offset]);
    }
  return lines;
}

/** For each line of a diff, without its sign, the words in which removed lines differ from the added ones after them. */
export function changedWords(lines: readonly string[]): Range[][] {
  const ranges = lines.map((): Range[] => []);
  const signs = lines.map((line) => line.charAt(0) || ' ').join('');
  for (const { index, 0: both, 1: removed = '' } of signs.matchAll(/(-+)\++/g)) {
    const textOf = (from: number, to: number) =>
      lines
        .slice(index + from, index + to)
        .map((line) => line.slice(1))
        .join('\n');
    const [before, after] = [textOf(0, removed.length), textOf(removed.length, both.length)];
    const parts = diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS });
    if (!parts) continue;
    const side = (other: 'added' | 'removed') =>
      rangesByLine(
        parts.filter((part) => !part[other]).map((part) => ({ ...part, isChanged: part.added || part.removed })),
      );
    ranges.splice(index, both.length, ...side('added'), ...side('removed'));
  }
  return ranges;
}
