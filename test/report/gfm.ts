import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

const flatten = (node: Nodes): Nodes[] => [node, ...('children' in node ? node.children.flatMap(flatten) : [])];

/** Every node of the document, in order. */
export const parse = (markdown: string): Nodes[] =>
  flatten(fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }));

export const shownText = (node: Nodes): string =>
  flatten(node)
    .map((part) => (part.type === 'text' || part.type === 'inlineCode' ? part.value : ''))
    .join('');

/** The cells of every table row, as a reader sees them. */
export const tableRows = (markdown: string): string[][] =>
  parse(markdown).flatMap((node) => (node.type === 'tableRow' ? [node.children.map(shownText)] : []));
