import type { Edit } from '../impact/index.js';
import { clip, code, type Text } from './text.js';

export interface DiffLine {
  /** Starts with its sign. */
  readonly line: string;
  readonly colour: 'red' | 'green';
}

const MAX_LINES = 3;
const MAX_WIDTH = 110;
/** How much of a shared beginning stays in view. */
const LEAD_IN = 30;

export const editText = ({ column, summary }: Edit): Text =>
  column === undefined ? summary : [code(column), ` ${summary}`];

/** An edit's SQL before and after, cut so that the first difference is in view. */
export function diffLines({ before, after }: Edit): DiffLine[] {
  const old = linesOf(before?.sql ?? '');
  const fresh = linesOf(after?.sql ?? '');
  const firstChanged = sharedStart(old, fresh);
  const top = Math.max(old.length, fresh.length) > MAX_LINES ? Math.max(0, firstChanged - 1) : 0;
  const column = sharedStart([...(old[firstChanged] ?? '')], [...(fresh[firstChanged] ?? '')]);
  const left = column > MAX_WIDTH - LEAD_IN ? column - LEAD_IN : 0;

  const window = (lines: readonly string[]): string[] =>
    lines.slice(top, top + MAX_LINES).map((line, index) => {
      const from = top + index === firstChanged ? left : 0;
      const cutBefore = from > 0 || (index === 0 && top > 0);
      const cutAfter = index === MAX_LINES - 1 && lines.length > top + MAX_LINES;
      return clip(`${cutBefore ? '… ' : ''}${[...line].slice(from).join('')}${cutAfter ? ' …' : ''}`, MAX_WIDTH);
    });
  return [
    ...window(old).map((line) => ({ line: `- ${line}`, colour: 'red' as const })),
    ...window(fresh).map((line) => ({ line: `+ ${line}`, colour: 'green' as const })),
  ];
}

function linesOf(sql: string): string[] {
  return sql
    .split('\n')
    .map((line) => line.replaceAll('\t', ' ').trim())
    .filter((line) => line !== '');
}

/** Zero when nothing differs, so that the beginning is shown. */
function sharedStart(left: readonly string[], right: readonly string[]): number {
  const longer = left.length > right.length ? left : right;
  return Math.max(
    0,
    longer.findIndex((_, index) => left[index] !== right[index]),
  );
}
