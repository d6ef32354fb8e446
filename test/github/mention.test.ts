import { expect, test } from '@jest/globals';
import { questionIn } from '../../src/github/mention.js';

test.each([
  ['@callisto who reads `order_total`?', 'who reads `order_total`?'],
  ['I changed orders. @Callisto, who reads\r\nmy_col_?\r\n\r\nThanks', 'who reads my_col_?'],
  ['**@callisto** who reads x', 'who reads x'],
  ['who reads x, @callisto?', 'who reads x ?'],
  ['@callisto\n\nwho reads x', 'who reads x'],
  ['> @callisto who reads x\n\n@callisto[bot] what feeds y', 'what feeds y'],
  ['- @callisto help', 'help'],
  ['@callisto', ''],
])('%j asks %j', (comment, question) => {
  expect(questionIn(comment, 'callisto')).toBe(question);
});

test.each([
  '> @callisto who reads x',
  '> you wrote\n@callisto who reads x',
  '- > @callisto who reads x',
  'Type `@callisto who reads x`',
  '```\n@callisto who reads x\n```',
  '~~~sql\n@callisto who reads x',
  '    @callisto who reads x',
  'Type <code>@callisto help</code>',
  '<blockquote>\n\n@callisto help\n\n</blockquote>',
  '<!-- @callisto help -->',
  '@callisto-other help',
  '@callisto/team help',
  '@callistos help',
  'Write to data@callisto.example.com or data@callisto',
  'See https://example.com/@callisto',
])('%j asks nothing', (comment) => {
  expect(questionIn(comment, 'callisto')).toBeUndefined();
});
