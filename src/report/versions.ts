import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from 'diff';
import type { Commit, Version, VersionDiff, VersionList } from '../runtime/index.js';
import { iso } from '../runtime/iso.js';
import { diffLines, editText } from './diff.js';
import { renderTerminalTemplate } from './templates.js';
import { counted, firstFew } from './text.js';

interface Options {
  readonly colour: boolean;
}

type Progress = Pick<VersionList, 'pending' | 'shallow'>;

const EDITS_LISTED = 4;
const LINE_COLOURS: Readonly<Record<string, string>> = { '-': 'red', '+': 'green' };

const moment = (time: number): string => `${iso(time).slice(0, 16).replace('T', ' ')} UTC`;

const commitView = (commit: Commit) => ({
  ...commit,
  sha: commit.sha.slice(0, 7),
  time: moment(commit.time),
  pullRequest: commit.pullRequest && `#${commit.pullRequest}`,
});

const progressView = ({ pending, shallow }: Progress) => ({
  pending: pending > 0 && counted(pending, 'commit is', 'commits are'),
  shallow,
});

function versionView({ label, jobVersion, commit, edits, unknown, firstRun }: Version) {
  return {
    label,
    jobVersion,
    commit: commitView(commit),
    unknown,
    summary: edits.length > 0 ? firstFew(edits.map(editText), EDITS_LISTED) : 'SQL or config changed',
    edits: edits.map((edit) => ({ text: editText(edit), lines: diffLines(edit) })),
    firstRun: firstRun && { time: moment(firstRun.time), inferred: firstRun.matchedBy === 'inferred' },
  };
}

function listView(list: VersionList) {
  const { name, column, provisional, versions, unanalysed } = list;
  return {
    ...progressView(list),
    provisional,
    gone: list.gone,
    fault: list.faults[0]?.message,
    subject: column === undefined ? name : `${name}.${column}`,
    count: counted(versions.length, 'version'),
    versions: versions.map(versionView).reverse(),
    unanalysed: column !== undefined && unanalysed.length > 0 && firstFew(unanalysed, EDITS_LISTED),
  };
}

/** Jinja leaves blank lines and trailing spaces that nobody wrote. */
const tidy = (sql: string): string => `${sql.replace(/\s*\n/g, '\n').trim()}\n`;

/** A unified diff of each rendered query; empty where it is the same. */
export function sqlDiffs({ from, to, sql }: VersionDiff): { branch: string; diff: string }[] {
  return sql.map(({ branch, before, after }) => {
    const patch = structuredPatch(from.label, to.label, tidy(before), tidy(after), undefined, undefined, {
      context: 3,
    });
    return { branch, diff: patch.hunks.length > 0 ? formatPatch(patch, FILE_HEADERS_ONLY) : '' };
  });
}

export const renderVersions = (list: VersionList, { colour }: Options): string =>
  renderTerminalTemplate('versions', listView(list), colour);

export function renderVersionDiff(comparison: VersionDiff, { colour }: Options): string {
  const diffs = sqlDiffs(comparison)
    .filter(({ diff }) => diff !== '')
    .map(({ branch, diff }) => ({
      isIncremental: branch === 'incremental',
      lines: diff
        .trimEnd()
        .split('\n')
        .map((line) => ({ line: line.replaceAll('\t', '    '), colour: LINE_COLOURS[line.charAt(0)] ?? 'dim' })),
    }));
  const { from, to, versions } = comparison;
  const view = { ...listView(comparison), from: from.label, to: to.label, versions: versions.map(versionView), diffs };
  return renderTerminalTemplate('version-diff', view, colour);
}

export function renderIndexed(
  result: Progress & {
    readonly branch: string;
    readonly indexed: number;
    readonly commits: number;
    readonly complete: boolean;
  },
  { colour }: Options,
): string {
  const { branch, indexed, commits, complete } = result;
  const counts = { indexed: indexed > 0 && counted(indexed, 'commit'), commits: counted(commits, 'commit') };
  return renderTerminalTemplate(
    'indexed',
    { ...progressView(result), ...counts, branch, provisional: !complete },
    colour,
  );
}

/** Says which commit a lineage is of. */
export const renderAsOf = (commit: Commit, { colour }: Options): string =>
  renderTerminalTemplate('as-of', commitView(commit), colour);
