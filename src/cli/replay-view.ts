import picocolors from 'picocolors';
import { VERDICTS } from '../impact/impact.js';
import { COMMENT_MARKER, oneLine, renderComment, renderTerminal, toMarkdown } from '../report/index.js';
import { counted } from '../report/text.js';
import { iso, isoDay } from '../runtime/iso.js';
import { MAX_COMMITS, type Replay, type ReplayedChange } from '../setup/index.js';
import type { Format } from './options.js';

const ENDS = {
  'first-commit': 'The history holds no more.',
  'shallow-clone': 'This shallow clone holds no more: run `git fetch --unshallow`.',
  limit: `Only the last ${counted(MAX_COMMITS, 'commit')} were looked at.`,
};

const inline = (text: string, format: Format): string =>
  format === 'markdown' ? toMarkdown(text, false) : oneLine(text);

export function renderChange(change: ReplayedChange, format: Format, colour: boolean): string {
  const { base, head, commits, pullRequest, title, author, time } = change;
  const name = inline(`${pullRequest === undefined ? head.slice(0, 7) : `#${pullRequest}`} ${title}`, format);
  const heading = format === 'markdown' ? `## ${name}\n` : picocolors.createColors(colour).bold(`━━ ${name}`);
  const landed = `${author}, ${isoDay(time)}${commits > 1 ? `, ${commits} commits rebased together` : ''}.`;
  if ('notAnalysed' in change)
    return `${heading}\n${inline(`${landed} Not analysed: ${change.notAnalysed}`, format)}\n`;
  const context = { mergeBase: base, headSha: head };
  const report =
    format === 'markdown'
      ? renderComment(change.impact, context).replace(`${COMMENT_MARKER}\n`, '')
      : renderTerminal(change.impact, { ...context, colour });
  return `${heading}\n${inline(`${landed} The check would have ended as ${change.conclusion}.`, format)}\n\n${report}`;
}

export function renderSummary({ branch, changes, skipped, end }: Replay, format: Format): string {
  const verdicts = changes.map((change) => ('impact' in change ? change.impact.verdict : 'not analysed'));
  const tally = [...VERDICTS, 'not analysed'].flatMap((verdict) => {
    const { length } = verdicts.filter((each) => each === verdict);
    return length > 0 ? `${length} ${verdict}` : [];
  });
  const sentences = [
    `Replayed ${counted(changes.length, 'change')} on ${branch}${tally.length > 0 ? `: ${tally.join(', ')}` : ''}.`,
    skipped > 0 && `Passed over ${counted(skipped, 'change')} that touched no dbt project.`,
    end && ENDS[end],
    'Nothing was posted.',
  ];
  return inline(sentences.filter(Boolean).join(' '), format);
}

export const replayJson = (replay: Replay): object => ({
  ...replay,
  changes: replay.changes.map((change) => ({ ...change, time: iso(change.time) })),
});
