import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import Sqlite from 'better-sqlite3';
import { AnalysisCache } from '../../src/store/index.js';
import { folder } from '../support/repository.js';

function using(dataDir, use, options = {}) {
  const cache = new AnalysisCache({ dataDir, salt: 'build-1', ...options });
  const result = use(cache);
  cache.close();
  return result;
}

test('values outlive the process, for the build that wrote them alone', () => {
  const dir = folder();
  using(dir, (cache) => cache.set('key', { columns: ['é', null] }));
  expect(using(dir, (cache) => cache.get('key'))).toEqual({ columns: ['é', null] });
  expect(using(dir, (cache) => cache.get('other'))).toBeUndefined();
  expect(using(dir, (cache) => cache.get('key'), { salt: 'build-2' })).toBeUndefined();
});

test('memory holds the most recently used values, and the file the rest', () => {
  const [a, b, c] = [['a'], ['b'], ['c']];
  const use = (cache) => {
    cache.set('a', a);
    cache.set('b', b);
    cache.get('a');
    cache.set('c', c);
    cache.flush();
    return [cache.get('a'), cache.get('c'), cache.get('b')];
  };
  // Each value is five characters of JSON, so two fit.
  const [gotA, gotC, gotB] = using(folder(), use, { memoryCapacity: 10 });
  expect(gotA).toBe(a);
  expect(gotC).toBe(c);
  expect(gotB).not.toBe(b);
  expect(gotB).toEqual(b);
});

test.each([
  ['its header', (file) => fs.writeFileSync(file, 'junk'.repeat(1000))],
  ['its pages', (file) => fs.writeFileSync(file, fs.readFileSync(file).fill(255, 16384))],
  ['a value', (file) => new Sqlite(file).exec("update entries set value = '{'").close()],
  ['a value, which is still JSON', (file) => new Sqlite(file).exec('update entries set value = value || 0').close()],
  ["a value's type", (file) => new Sqlite(file).exec("update entries set value = x'00ff'").close()],
  ['its table', (file) => new Sqlite(file).exec('alter table entries rename value to other').close()],
])('a cache with damage to %s is rebuilt', (_, damage) => {
  const dir = folder();
  using(dir, (cache) => cache.set('key', 1));
  damage(path.join(dir, 'cache.sqlite'));
  using(dir, (cache) => {
    expect(cache.get('key')).toBeUndefined();
    cache.set('key', 2);
  });
  expect(using(dir, (cache) => cache.get('key'))).toBe(2);
});

test('a cache that another process has locked still answers', () => {
  const dir = folder();
  using(dir, (cache) => cache.set('old', 1));
  const other = new Sqlite(path.join(dir, 'cache.sqlite')).exec('begin immediate');
  const use = (cache) => {
    cache.set('new', 2);
    cache.flush();
    return [cache.get('old'), cache.get('new')];
  };
  expect(using(dir, use)).toEqual([1, 2]);
  other.close();
});

test('the file stays within its capacity, and loses the least recently used entries', () => {
  const [dir, fileCapacity, value] = [folder(), 1_000_000, 'x'.repeat(50_000)];
  using(dir, (cache) => cache.set('used', value));
  for (let round = 0; round < 60; round++) {
    const use = (cache) => {
      expect(cache.get('used')).toBe(value);
      cache.set(`round ${round}`, value);
    };
    using(dir, use, { fileCapacity });
  }
  expect(using(dir, (cache) => [cache.get('round 0'), cache.get('round 59')])).toEqual([undefined, value]);
  expect(fs.statSync(path.join(dir, 'cache.sqlite')).size).toBeLessThan(fileCapacity * 1.25);
});
