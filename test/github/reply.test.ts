import { expect, test } from '@jest/globals';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { answerReply, failureReply } from '../../src/github/reply.js';

const node = (name: string) => ({ asset: `model.shop.${name}`, name, kind: 'model' as const, owners: [] });

const replyWith = (names: string[], notes: string[] = []) =>
  answerReply(
    {
      intent: 'readers',
      operation: { intent: 'readers', name: 'orders' },
      subject: node('orders'),
      readers: names.map((name) => ({ ...node(name), via: 'value', evidence: 'parsed', depth: 1 })),
      timezone: 'UTC',
      notes,
      steps: [],
      thread: {},
      text: '',
    },
    { headSha: 'a'.repeat(40) },
  );

const prose = (tree): string => (tree.type === 'text' ? tree.value : (tree.children ?? []).map(prose).join(' '));

test('a reply fits a comment however many readers or notes there are', () => {
  const names = Array.from({ length: 5000 }, (_, index) => `${'订单'.repeat(50)}_${index}`);
  expect(replyWith(names)).toContain('5,000');
  expect(Buffer.byteLength(replyWith(names))).toBeLessThan(65_536);
  expect(replyWith([], names)).toContain('too long');
});

test('names and errors notify no one', () => {
  const name = '` @acme/finance #12 <img src=x>';
  for (const reply of [replyWith([name]), failureReply(name)]) {
    expect(reply).toContain('@acme/finance');
    expect(prose(fromMarkdown(reply))).not.toMatch(/@|#12/);
  }
});
