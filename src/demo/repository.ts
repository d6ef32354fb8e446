import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { runGit } from '../git/index.js';

const FIXTURES = fileURLToPath(new URL('../../fixtures/demo', import.meta.url));

/** The pull request that is still open. */
export const EXAMPLE_CHANGE = {
  number: 57,
  branch: 'count-items',
  time: Date.parse('2026-03-10T07:00Z'),
  author: 'analytics',
  subject: 'Count the items in each order',
};

/** One entry of merges.json: a merged pull request that replaces `from` with `to` in one file. */
interface ExampleMerge {
  readonly at: string;
  readonly author: string;
  readonly subject: string;
  readonly file: string;
  readonly from: string;
  readonly to: string;
}

export interface ExampleCommit {
  readonly sha: string;
  readonly time: number;
  readonly files: ReadonlyMap<string, string>;
}

export interface ExampleRepository {
  /** Oldest first. */
  readonly main: readonly ExampleCommit[];
  readonly change: ExampleCommit;
}

interface PlannedCommit extends Omit<ExampleCommit, 'sha'>, Pick<ExampleMerge, 'author' | 'subject'> {
  readonly branch: string;
}

function filesIn(folder: string): [string, string][] {
  const root = path.join(FIXTURES, folder);
  return readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.(sql|yml|csv)$/.test(file))
    .map((file) => [file.replaceAll(path.sep, '/'), readFileSync(path.join(root, file), 'utf8').replaceAll('\r', '')]);
}

function plannedCommits(): PlannedCommit[] {
  let files = new Map(filesIn('base'));
  const first = { time: Date.parse('2025-09-01T09:00Z'), author: 'data platform', subject: 'Start the project', files };
  const merges = (JSON.parse(readFileSync(path.join(FIXTURES, 'merges.json'), 'utf8')) as ExampleMerge[]).map(
    (merge) => {
      files = new Map(files).set(merge.file, (files.get(merge.file) ?? '').replace(merge.from, merge.to));
      return { ...merge, time: Date.parse(merge.at), files };
    },
  );
  const change = { ...EXAMPLE_CHANGE, files: new Map([...files, ...filesIn('change')]) };
  return [...[first, ...merges].map((draft) => ({ ...draft, branch: 'main' })), change];
}

const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;

/** In the language of `git fast-import`, which answers `get-mark` with the commit's hash. */
function importOf({ branch, time, author, subject, files }: PlannedCommit, place: number): string[] {
  return [
    `commit refs/heads/${branch}`,
    `mark :${place + 1}`,
    `committer ${author} <example@example.com> ${time / 1000} +0000`,
    data(subject),
    ...(place > 0 ? [`from :${place}`] : []),
    ...[...files].map(([file, text]) => `M 644 inline ${file}\n${data(text)}`),
    `\nget-mark :${place + 1}`,
  ];
}

/** Writes the example's history into an empty folder, with the change checked out. Its hashes are always the same. */
export async function writeRepository(folder: string): Promise<ExampleRepository> {
  const git = (args: string[], input?: string) => runGit(folder, args, { input, isolated: true });
  const planned = plannedCommits();
  await git(['init', '--quiet', '--template=', `--initial-branch=${EXAMPLE_CHANGE.branch}`]);
  const hashes = (await git(['fast-import', '--quiet'], `${planned.flatMap(importOf).join('\n')}\n`)).split('\n');
  await git(['reset', '--quiet', '--hard']);
  const main = planned.map(({ time, files }, place) => ({ sha: hashes[place] ?? '', time, files }));
  const change = main.pop();
  if (!change) throw new Error('The example has no commits.');
  return { main, change };
}
