/** Bounds which columns a template could read if the warehouse gave it other answers than the stand-ins. */
import { wordSet } from '../../sql/index.js';
import { wordsIn } from '../context/reach.js';
import type { Render } from '../context/render.js';

const STAR = /(?:\bselect|\bdistinct|[,.}])\s*\*(?!\/)/i;

/** Names that come from YAML are in no code. */
const READS_PROPERTIES = /\b(?:graph|model)\s*[.[]|\bconfig\s*\.\s*(?!set\b)/;

/** Each of these can drop a stand-in, and with it SQL that would print an answer as a column's name. */
const PICKS = /\|\s*(?:select|reject)|\b(?:range|slice|batch|pop|remove|break|continue)\b|\[[^[\]{}]*:/;

/** A condition of these words alone does not look at an answer. */
const PLAIN = wordSet('not and or execute loop first last is_incremental');

/** The text inside each tag. */
const tagsIn = (code: string): string[] =>
  code
    .split(/\{[{%]/)
    .slice(1)
    .map((part) => part.slice(0, Math.max(part.lastIndexOf('}}'), part.lastIndexOf('%}'), 0)));

function decides(code: string): boolean {
  const tags = tagsIn(code);
  const isGetter =
    /^\{%-?\s*macro\b/.test(code) && /\b(?:run_query|statement)\s*\(/.test(code) && !/\bendfor\b/.test(code);
  const tests = (tag: string) =>
    tag
      .split(/\b(?:el)?if\b/)
      .slice(1)
      .some((rest) => wordsIn(rest.split(/\belse\b/, 1).join()).some((word) => !PLAIN.has(word)));
  // A macro that only fetches a list may check that it got one.
  return tags.some((tag) => PICKS.test(tag) || (!isGetter && tests(tag)));
}

/** The parts of a template that only some renders print. */
function armsOf(template: string): string[] {
  let depth = 0;
  return template.split(/(?=\{%)/).filter((part) => {
    const [, ends, opens] = /^\{%[-+]?\s*(?:(end(?:if|for|macro))|(if|for|macro))\b/.exec(part) ?? [];
    return (depth += ends ? -1 : opens ? 1 : 0) > 0;
  });
}

/** See `Asked.words`. */
export function wordsOfCode(render: Render): string | undefined {
  const { text } = render.source;
  const called = render.ask('reachedCode', wordsIn(text).join(' '));
  const isUnbounded =
    render.findings.askedCatalog ||
    [...called, ...armsOf(text)].some((code) => STAR.test(code)) ||
    [...called, text].some((code) => READS_PROPERTIES.test(code) || decides(code));
  return isUnbounded ? undefined : wordsIn([text, ...called].join(' ').toLowerCase()).join(' ');
}
