import { createHash } from 'node:crypto';

export function seeded(start) {
  let draws = 0;
  const next = () => createHash('sha1').update(`${start} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (low, high) => low + Math.floor(next() * (high - low + 1));
  return {
    between,
    pick: (items) => items[between(0, items.length - 1)],
    chance: (share) => next() < share,
    around: (spread) => 1 + (2 * next() - 1) * spread,
  };
}
