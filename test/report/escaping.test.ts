import { stripVTControlCharacters } from 'node:util';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { COMMENT_MARKER, renderCheck, renderComment, renderNotice, renderTerminal } from '../../src/report/index.js';
import { parse, tableRows } from './gfm.js';
import { consumer, context, everySection, impact } from './impacts.js';

const FRAGMENTS = [
  ...'`|\\*_~[]()<>!#@:&$"\'-+=.,; \n\r\t\0\u001b\u009b\u202e\ud800a1',
  ...['```', '\n```\n', '\n\n', '1. ', '- [ ] ', '[^1]', '](x)', '&amp;', '<b>', '</details>', COMMENT_MARKER],
  ...['@octocat', '#12', 'GH-12', 'acme/x#1', ':tada:', 'www', 'www.example.com', 'https://example.com', 'a@b.co'],
  ...['deadbeef1', '\u001b[31m', '"]', '-->', '%%{init}%%', 'click n0', 'direction TB', 'orders', 'é'],
];
const awkward = fc
  .array(fc.constantFrom(...FRAGMENTS), { minLength: 1, maxLength: 6 })
  .map((parts) => parts.join(''))
  .filter((text) => text.trim() !== '');
const reports = fc.array(awkward, { minLength: 1, maxLength: 12 }).map((texts) => {
  let next = 0;
  return everySection(() => texts[next++ % texts.length]);
});
const runs = { seed: 7, numRuns: 250 };

const structure = (markdown: string) =>
  parse(markdown).flatMap((node) => {
    if (node.type === 'text' || node.type === 'inlineCode' || node.type === 'link') return [];
    return [node.type === 'html' ? node.value : node.type];
  });

function expectInert(markdown: string) {
  for (const node of parse(markdown)) {
    // GitHub finds these in text after parsing, and leaves code alone.
    if (node.type === 'text') expect(node.value).not.toMatch(/[@#$]|GH-\d|:\w+:|\b[\da-f]{7,}\b/);
    if (node.type === 'link') expect(node.url).toMatch(/^https:\/\/github\.example\/acme\/warehouse\/blob\/[ab]{40}\//);
  }
  expect(markdown.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cs}\u202e]/u);
}

test('no text from a pull request adds markup, a mention, a reference, a link or an emoji', () => {
  const harmless = structure(
    renderComment(
      everySection(() => 'orders'),
      context,
    ),
  );
  fc.assert(
    fc.property(reports, (report) => {
      const comment = renderComment(report, context);
      expect(structure(comment)).toEqual(harmless);
      expectInert(comment);
      expect(renderCheck(report, context).title).toMatch(/^[\w ,.]+$/);
    }),
    runs,
  );
});

test('a diagram holds only our statements', () => {
  const statement = /^(flowchart LR|n\d+\(?\["(\w|#\d+;)+"\]\)?(:::\w+)?|n\d+ -\.?-> n\d+|classDef \w+ [\w:#,-]+)$/;
  fc.assert(
    fc.property(reports, (report) => {
      const [, body] = /^```mermaid\n([^]*?)\n```$/m.exec(renderComment(report, context));
      for (const line of body.split('\n')) expect(line.trim()).toMatch(statement);
    }),
    runs,
  );
});

test('an error message stays inside its code block', () => {
  const comment = (message: string) => renderNotice({ kind: 'bad-input', message }, context.headSha).comment;
  fc.assert(
    fc.property(awkward, (message) => {
      expect(structure(comment(message))).toEqual(structure(comment('plain')));
      expectInert(comment(message));
    }),
    runs,
  );
});

test('the terminal gets no control character but our own colours', () => {
  fc.assert(
    fc.property(reports, (report) => {
      const plain = renderTerminal(report, { colour: false });
      expect(plain.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
      expect(stripVTControlCharacters(renderTerminal(report, { colour: true }))).toBe(plain);
    }),
    runs,
  );
});

test.each(['a|b', '`x`', '``', '*a* <b> & [c](d)', 'back\\slash\\', '@finance/team', 'Größe 日本'])(
  'the name %s reads as it was written',
  (name) => {
    const comment = renderComment(impact('changes-data', { consumers: [consumer(name)] }));
    expect(tableRows(comment)[1][0]).toBe(`dashboard · ${name}`);
  },
);
