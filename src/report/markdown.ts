import { clip, code, marked, oneLine, type Span, spans, type Text } from './text.js';

const MAX_PROSE = 400;
const MAX_CODE = 120;

const PLAIN_WORD = /^(?:[\p{L}\p{M}\p{N}]+(?:['’-]\p{L}+)*|±?\d+(?:[,.–]\d+)*[×%]?|[\p{So}·…→↑↓]*)$/u;
const COMMIT_HASH = /\b[\da-f]{7,}\b/i;
const LIST_NUMBER = /^\d+(?:\)|\.(?!\d))/;

/**
 * Inline Markdown that shows the text and does nothing else.
 *
 * GitHub finds mentions, issue numbers and emoji after parsing, so a backslash does not stop them; a code span does.
 * Hence nothing is backslash-escaped: whatever is not a plain word goes in a code span.
 */
export function toMarkdown(text: Text, inTable: boolean): string {
  const prose = mergeNeighbours(spans(text).flatMap(readBackticks));
  const words = prose.flatMap((span, index) => (typeof span === 'string' ? fenceOddWords(span, index === 0) : [span]));
  return mergeNeighbours(words)
    .map((span) => {
      if (typeof span === 'string') return span;
      return span.kind === 'link' && span.url !== undefined
        ? `[${codeSpan(span.label, inTable)}](${span.url})`
        : codeSpan(span.value, inTable);
    })
    .join('')
    .trim();
}

/** Messages mark names with backticks. */
function readBackticks(span: Span): Span[] {
  return typeof span === 'string' ? marked(clip(oneLine(span), MAX_PROSE)) : [span];
}

/** Two harmless pieces can spell something together, and two code spans that touch would share their backticks. */
function mergeNeighbours(parts: readonly Span[]): Span[] {
  const merged: Span[] = [];
  for (const part of parts.filter((span) => span !== '')) {
    const last = merged.at(-1);
    if (typeof last === 'string' && typeof part === 'string') merged.splice(-1, 1, last + part);
    else if (typeof last === 'object' && typeof part === 'object') merged.splice(-1, 1, code(last.value + part.value));
    else merged.push(part);
  }
  return merged;
}

function fenceOddWords(prose: string, startsLine: boolean): Span[] {
  return (prose.match(/ +|[^ ]+/g) ?? []).flatMap((word, index): Span[] => {
    if (word.startsWith(' ')) return [' '];
    if (startsLine && index < 2 && LIST_NUMBER.test(word)) return [code(word)];
    // The brackets of `count(x)` belong to it; those around an aside do not.
    const edges = /[^("']\(/.test(word) ? /^(["']*)(.*?)(["',.;:]*)$/ : /^([("']*)(.*?)([)"',.;:]*)$/;
    const [, open = '', core = '', close = ''] = edges.exec(word) ?? [];
    if (core === 'www') return [code(word)];
    return PLAIN_WORD.test(core) && !COMMIT_HASH.test(core) ? [word] : [open, code(core), close];
  });
}

function codeSpan(value: string, inTable: boolean): string {
  const shown = clip(oneLine(value).trim(), MAX_CODE) || ' ';
  // Parsers disagree on whether `\\|` ends a cell, so a zero-width space keeps the two backslashes apart.
  const content = inTable ? shown.replaceAll('\\|', '\\\u200b|').replaceAll('|', '\\|') : shown;
  const longestRun = Math.max(0, ...(content.match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longestRun + 1);
  return longestRun === 0 ? fence + content + fence : `${fence} ${content} ${fence}`;
}
