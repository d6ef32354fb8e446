/** Seeded choices, from a linear congruential generator's high bits. */
export function randomFrom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const int = (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
  const pick = (items) => items[int(items.length)];
  return {
    int,
    pick,
    other: (items, current) => pick(items.filter((item) => item !== current)),
    chance: (percent) => int(100) < percent,
  };
}
