/** Finds the question in a comment, as GitHub shows the comment. */
import { fromMarkdown } from 'mdast-util-from-markdown';

type Node = ReturnType<typeof fromMarkdown>['children'][number];

/** Anyone can write a comment, and some Markdown takes quadratic time to parse. */
const MAX_COMMENT = 8000;
const MAX_QUESTION = 1000;
const QUOTED_HTML = /<(code|pre|blockquote)\b[^>]*>.*?<\/\1>/gis;

/** Not inside an address or a path, and not the start of a longer name, a team or a domain. */
const mentionOf = (name: string): RegExp =>
  new RegExp(String.raw`(?<![\p{L}\p{N}_@/+\\=-])@${name}(?:\[bot\])?(?![\p{L}\p{N}_@-]|[./][\p{L}\p{N}])`, 'giu');

const extent = ({ position }: Node) => ({ start: position?.start.offset ?? 0, end: position?.end.offset ?? 0 });

/** The nodes of some types, outside quotes and links. */
function spoken(nodes: readonly Node[], types: readonly string[]): Node[] {
  return nodes.flatMap((node) => {
    if (types.includes(node.type)) return [node];
    return 'children' in node && node.type !== 'blockquote' && node.type !== 'link' ? spoken(node.children, types) : [];
  });
}

const tidy = (words: string): string =>
  words
    .replace(/^[\s,:;*_]+/, '')
    .replace(/\s+/g, ' ')
    .trim();

/** What a comment asks of `@name`, which may be nothing. Undefined when it does not address that name. */
export function questionIn(comment: string, name: string): string | undefined {
  const source = comment.slice(0, MAX_COMMENT);
  const mentions = [...source.matchAll(mentionOf(name))];
  if (mentions.length === 0) return undefined;
  const paragraphs = spoken(fromMarkdown(source).children, ['paragraph', 'heading']);
  const prose = spoken(paragraphs, ['text']).map(extent);
  const quoted = [...source.matchAll(QUOTED_HTML)].map(({ index, 0: all }) => ({
    start: index,
    end: index + all.length,
  }));
  const covers = (at: number) => (span: { start: number; end: number }) => span.start <= at && at < span.end;
  const mention = mentions.find(({ index }) => prose.some(covers(index)) && !quoted.some(covers(index)));
  if (mention === undefined) return undefined;

  const [own, next] = paragraphs.map(extent).filter(({ end }) => end > mention.index);
  const after = tidy(source.slice(mention.index + mention[0].length, own?.end));
  // "Who reads it, @callisto?" and a mention on a line of its own are questions too.
  const around = tidy(`${source.slice(own?.start, mention.index).replace(/[\s,*_]+$/, '')} ${after}`);
  const question = after.includes(' ') ? after : around || (next ? tidy(source.slice(next.start, next.end)) : '');
  return question.slice(0, MAX_QUESTION);
}
