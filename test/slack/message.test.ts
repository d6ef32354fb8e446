import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { readSlackConfig } from '../../src/slack/config.js';
import { typedWords } from '../../src/slack/mention.js';
import { slackMessage } from '../../src/slack/message.js';
import { chooseRepository, splitRepository } from '../../src/slack/repository.js';
import { blockTexts, fitsSlack } from '../support/slack-double.js';

const BITS = ['<!channel>', '<@U1>', '<https://a.example|b>', '@here', 'https://a.example', '&lt;', ':fire:'];
const bit = fc.constantFrom(...BITS, ...'<>&`*_~|!\n\u202e (.a😀', '```', '&'.repeat(900), 'word '.repeat(300));
const odd = fc.array(bit, { maxLength: 8 }).map((bits) => bits.join(''));
const text = fc.array(
  fc.oneof(
    odd,
    odd.map((value) => ({ kind: 'code', value })),
  ),
  { maxLength: 4 },
);
const block = fc.oneof(
  fc.record({ kind: fc.constantFrom('paragraph', 'note'), text }),
  fc.record({ kind: fc.constant('list'), items: fc.array(text) }),
  fc.record({ kind: fc.constant('diff'), lines: fc.array(fc.record({ line: odd })) }),
);

test('whatever names and SQL hold, a message fits and neither notifies, links nor formats', () => {
  const property = fc.property(fc.array(block), (blocks) => {
    const message = slackMessage([{ kind: 'lead', text: 'Found' }, ...blocks]);
    expect(fitsSlack(message.blocks)).toBe(true);
    for (const written of blockTexts(message.blocks)) {
      expect(written).not.toMatch(/[<>\u202e]|&(?!amp;|lt;|gt;)/);
      const outsideCode = written.replace(/^```\n[^`]*\n```$/, '').replace(/`[^`\n]+`/g, ' ');
      expect(outsideCode).not.toMatch(/[`*_~@]|:\/\/|:\w+:/);
    }
  });
  fc.assert(property, { seed: 6, numRuns: 150 });
});

test('a link of ours stays a link, with a label that cannot end it', () => {
  const link = (url) => slackMessage([{ kind: 'lead', text: { kind: 'link', value: 'v', label: '> <!here>', url } }]);
  expect(link('https://a.example/?b&c').text).toBe('<https://a.example/?b&amp;c|&gt; &lt;!here&gt;>');
  expect(link('!channel').text).toBe('`v`');
});

test('a long answer says that it was cut, and keeps what limits it', () => {
  const many = Array.from({ length: 80 }, (_, index) => ({ kind: 'paragraph', text: `Part ${index}` }) as const);
  const texts = blockTexts(slackMessage([...many, { kind: 'note', text: 'A lower bound' }]).blocks);
  expect(texts).toHaveLength(50);
  expect(texts.slice(-3)).toEqual(['Part 47', 'A lower bound', expect.stringContaining('did not fit')]);
});

test("Slack's links and entities are read as they were typed", () => {
  expect(typedWords('<@UBOT>: who reads <http://orders.id|orders.id> &amp;&amp; a &amp;lt; b?')).toBe(
    'who reads orders.id && a &lt; b?',
  );
  expect(splitRepository('who reads x in repo:Acme/Shop?')).toEqual({ named: 'acme/shop', words: 'who reads x ?' });
});

const INDEXED = ['acme/shop', 'acme/erp', 'labs/erp'].map((name) => ({ key: name, name }));

test.each([
  [{}, undefined],
  [{ named: 'shop', remembered: 'acme/erp' }, 'acme/shop'],
  [{ named: 'erp' }, undefined],
  [{ named: 'shoq', remembered: 'acme/shop' }, undefined],
  [{ remembered: 'labs/erp' }, 'labs/erp'],
  [{ tied: 'acme/shop', remembered: 'labs/erp' }, 'acme/shop'],
  [{ tied: 'acme/shop', named: 'labs/erp' }, undefined],
])('with %j the repository is %s', (clues, key) => {
  expect(chooseRepository(INDEXED, clues)).toEqual(
    key ? { repository: { key, name: key } } : { problem: expect.stringContaining('`repo:acme/shop`') },
  );
});

test('Slack is off by default, and each wrong variable is named', () => {
  expect(readSlackConfig({ CALLISTO_SLACK_BOT_TOKEN: ' ' })).toBeUndefined();
  expect(() => readSlackConfig({ CALLISTO_SLACK_BOT_TOKEN: 'xoxp-1', CALLISTO_SLACK_CHANNELS: '#data' })).toThrow(
    /BOT_TOKEN must.*\nSet exactly one.*\n.*channel ids/,
  );
});
