import { runGit } from '../git/index.js';

/** Two commits of a mirror. */
export interface Diff {
  readonly dir: string;
  readonly mergeBase: string;
  readonly headSha: string;
}

/** With a count of 0, the start is the line before the gap. */
interface Hunk {
  readonly oldStart: number;
  readonly oldCount: number;
  readonly start: number;
  readonly count: number;
}

async function hunks({ dir, mergeBase, headSha }: Diff, before: string, after: string): Promise<Hunk[]> {
  const flags = ['--unified=0', '--inter-hunk-context=0', '--no-ext-diff', '--no-textconv', '--no-color'];
  const patch = await runGit(dir, ['diff', ...flags, `${mergeBase}:${before}`, `${headSha}:${after}`, '--']);
  return [...patch.matchAll(/(?<=\n)@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g)].map((match) => ({
    oldStart: Number(match[1]),
    oldCount: Number(match[2] ?? 1),
    start: Number(match[3]),
    count: Number(match[4] ?? 1),
  }));
}

/** The paths of a commit's plain files. */
export async function filesAt(dir: string, commit: string): Promise<Set<string>> {
  const entries = (await runGit(dir, ['ls-tree', '-r', '-z', commit])).split('\0');
  return new Set(
    entries.filter((entry) => entry.startsWith('100')).map((entry) => entry.slice(entry.indexOf('\t') + 1)),
  );
}

/** Whether the change wrote this line of `after`, a file that was called `before` on the base. */
export async function isChangedLine(diff: Diff, before: string, after: string, line: number): Promise<boolean> {
  return (await hunks(diff, before, after)).some(({ start, count }) => start <= line && line < start + count);
}

/** Where a line of the base is on the head; for a deleted line, what replaced it or the line above the gap. */
export async function lineOnHead(diff: Diff, file: string, line: number): Promise<number> {
  let shift = 0;
  for (const { oldStart, oldCount, start, count } of await hunks(diff, file, file)) {
    if (line < oldStart + (oldCount === 0 ? 1 : 0)) break;
    if (line < oldStart + oldCount) return Math.max(1, start + Math.min(line - oldStart, Math.max(0, count - 1)));
    shift += count - oldCount;
  }
  return line + shift;
}
