import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { ingestEventFiles } from '../../src/ingest/index.js';
import { EventReader } from '../../src/ingest/event-reader.js';
import { folder } from '../support/repository.js';
import { event, jobRuns, newStore } from './support.js';

const facets = { sql: { query: `select '}"\\', '🕷'` } };
const EVENTS = [event('START', 0, { facets }), event('COMPLETE', 7)];
const [START, COMPLETE] = EVENTS.map((each) => JSON.stringify(each));

async function ingest(files) {
  const [store, dir] = [await newStore(), folder(files)];
  const result = await ingestEventFiles(
    store,
    Object.keys(files).map((name) => path.join(dir, name)),
  );
  const faults = result.rejected.map(
    ({ file, line, field, message }) => `${path.basename(file)}:${line} ${field} ${message}`,
  );
  return { accepted: result.accepted, faults, runs: await jobRuns(store) };
}

test.each([
  ['one a line', { a: `${START}\n\n${COMPLETE}` }],
  ['as Windows saves it', { a: `\ufeff${START}\r\n${COMPLETE}\r\n` }],
  ['an array', { a: JSON.stringify(EVENTS) }],
  ['an indented array', { a: JSON.stringify(EVENTS, null, 2) }],
  ['an array with one a line', { a: `[${START},\n${COMPLETE}]` }],
  ['one a file', { a: JSON.stringify(EVENTS[1], null, 2), b: START }],
  ['gzip', { 'a.ndjson.gz': gzipSync(`${START}\n${COMPLETE}\n`) }],
])('reads %s', async (_, files) => {
  expect(await ingest(files)).toMatchObject({ accepted: 2, faults: [], runs: [{ duration: 7000 }] });
});

test('names each bad event, and keeps the rest', async () => {
  const lines = [START.slice(0, 20), 'INFO sent', '{"eventTime":', START, '{"job": {}}', '{a}', 'INFO done', COMPLETE];
  const files = {
    a: lines.join('\n'),
    b: `[\n${START},`,
    c: Buffer.from(START, 'utf16le').fill(0xff, 0, 1),
    'd.gz': START,
    e: null,
  };
  expect(await ingest(files)).toMatchObject({
    accepted: 3,
    runs: [{ duration: 7000 }],
    faults: [
      'a:1 event is cut short',
      'a:3 event is cut short',
      'a:5 eventTime is missing',
      'a:6 event is not valid JSON',
      'a:7 event must be a JSON object',
      'b:2 event list is cut short',
      expect.stringMatching(/^c:undefined file is not UTF-8/),
      expect.stringMatching(/^d.gz:undefined file cannot be read/),
      expect.stringMatching(/^e:undefined file cannot be read \(.*ENOENT/),
    ],
  });
});

test.each([
  ['a missing comma, on one line', `[${START},{"a": 1 "b": 2},${COMPLETE}]`],
  ["Python's NaN, on one line", `[${START},{"é🕷\\n": NaN, "b": [-Infinity, "}"]},${COMPLETE}]`],
  ['a bare word, in indented JSON', JSON.stringify([EVENTS[0], { a: 'oops', b: [{}] }, EVENTS[1]], null, 2)],
])('an event in an array with %s costs only itself', async (_, text) => {
  expect(await ingest({ a: text.replace('"oops"', 'oops') })).toMatchObject({
    accepted: 2,
    faults: [expect.stringMatching(/event is not valid JSON$/)],
  });
});

test('a file of several transactions is stored whole', async () => {
  const lines = Array.from({ length: 600 }, (_, run) => JSON.stringify(event('COMPLETE', run, { run: `r${run}` })));
  expect((await ingest({ a: lines.join('\n') })).runs).toHaveLength(600);
});

test('an event may be split anywhere between chunks, and one over the limit is skipped', () => {
  const reader = new EventReader(Buffer.byteLength(START));
  const text = `${START}\n{"a": "${'x'.repeat(START.length)}"}\n${COMPLETE}`;
  expect([...text].flatMap((char) => reader.push(char))).toMatchObject([
    { line: 1, value: JSON.parse(START) },
    { line: 2, fault: 'is over the size limit' },
    { line: 3, value: JSON.parse(COMPLETE) },
  ]);
});

test.each(['', '\r\n', '[]'])('a file that holds only %j is named', async (text) => {
  expect((await ingest({ a: text })).faults).toEqual([expect.stringMatching(/^a:.* file holds no events/)]);
});
