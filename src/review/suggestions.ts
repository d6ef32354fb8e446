import type { Location } from '../estate/index.js';
import { runGit } from '../git/index.js';
import type { Impact, ModelEffect, Snippet } from '../impact/index.js';
import { type Diff, filesAt, isChangedLine } from './hunks.js';

/** A column's rename that leaves a reader without it. */
export interface BreakingRename {
  readonly model: ModelEffect;
  readonly from: string;
  readonly to: string;
  readonly before: Snippet;
  readonly after: Snippet;
}

interface Suggestion extends Location {
  readonly replacement: string;
  readonly keepsBoth: boolean;
}

/** Analyses another commit as the head. Absent when that commit changes no project. */
export type Trial = (head: string) => Promise<Impact | undefined>;

const PLAIN_NAME = /^[a-z_]\w*$/i;
const MAX_LINE_LENGTH = 1000;

const faultsOf = ({ models, consumers }: Impact) =>
  [...models, ...consumers].flatMap(({ id, faults }) =>
    faults.map(({ column, code }) => ({ column, key: JSON.stringify([id, code, column]) })),
  );

export function breakingRenames(impact: Impact): BreakingRename[] {
  const missing = new Set(faultsOf(impact).map(({ column }) => column));
  return impact.models.flatMap((model) =>
    model.renamed.flatMap(({ from, to }) => {
      const { before, after } = model.edits.find(({ column }) => column === from) ?? {};
      return missing.has(from) && before && after ? [{ model, from, to, before, after }] : [];
    }),
  );
}

/** `amount as gross` becomes `amount as total, amount as gross`; failing that, `amount as total`. */
function rewrites(source: string, { from, to, after: { sql } }: BreakingRename): Omit<Suggestion, keyof Location>[] {
  const [start, end, ...others] = source.split(sql);
  // A macro or a loop may have written the SQL, and then it is not on the line.
  if (start === undefined || end === undefined || others.length > 0) return [];
  if (!PLAIN_NAME.test(from) || !PLAIN_NAME.test(to)) return [];
  if (source.length > MAX_LINE_LENGTH || /[^\P{Cc}\t]|[\p{Cf}\uFFFD]/u.test(source)) return [];
  const [, expression = sql, as = ' as '] = new RegExp(`^(.*?\\S)(\\s+(?:as\\s+)?)${to}$`, 'i').exec(sql) ?? [];
  const old = expression.toLowerCase() === from.toLowerCase() ? expression : `${expression}${as}${from}`;
  return [
    { replacement: `${start}${old}, ${sql}${end}`, keepsBoth: true },
    { replacement: `${start}${old}${end}`, keepsBoth: false },
  ];
}

/** A commit on top of the head that exists only in our mirror, and under no ref. */
async function trialCommit({ dir, headSha }: Diff, file: string, content: string): Promise<string> {
  const input = [
    'commit refs/callisto/trial',
    'mark :1',
    'committer Callisto <callisto@example.com> 0 +0000',
    'data 0',
    `from ${headSha}`,
    `M 100644 inline ${JSON.stringify(file)}`,
    `data ${Buffer.byteLength(content)}`,
    content,
    'get-mark :1',
    'reset refs/callisto/trial',
    '',
  ].join('\n');
  return (await runGit(dir, ['fast-import', '--quiet'], { input })).trim();
}

/** An extra column can shift `group by 1` or unbalance a union, so a fix counts only when it harms nothing. */
function isFix(impact: Impact, tried: Impact, { model, from }: BreakingRename): boolean {
  const known = new Set(faultsOf(impact).map(({ key }) => key));
  const left = new Set(faultsOf(tried).map(({ key }) => key));
  if (left.size >= known.size || [...left].some((key) => !known.has(key))) return false;
  const now = tried.models.find(({ id }) => id === model.id);
  if (now === undefined) return true;
  const noWorse = (model.rows || !now.rows) && (model.unknown || !now.unknown);
  return noWorse && !now.removed.includes(from) && now.values.every((column) => model.values.includes(column));
}

/** A new version of the line that renames the column, if the line is in the diff and analysis shows that it helps. */
export async function suggestOldName(
  diff: Diff,
  impact: Impact,
  rename: BreakingRename,
  trial: Trial,
): Promise<Suggestion | undefined> {
  const { dir, mergeBase, headSha } = diff;
  const { file, line } = rename.after;
  const [baseFiles, headFiles] = await Promise.all([filesAt(dir, mergeBase), filesAt(dir, headSha)]);
  if (!baseFiles.has(rename.before.file) || !headFiles.has(file) || /\p{Cc}/u.test(file)) return undefined;
  if (!(await isChangedLine(diff, rename.before.file, file, line))) return undefined;
  const lines = (await runGit(dir, ['cat-file', 'blob', `${headSha}:${file}`])).split(/\r?\n/);
  for (const rewrite of rewrites(lines[line - 1] ?? '', rename)) {
    const tried = await trial(await trialCommit(diff, file, lines.with(line - 1, rewrite.replacement).join('\n')));
    if (tried === undefined || isFix(impact, tried, rename)) return { file, line, ...rewrite };
  }
  return undefined;
}
