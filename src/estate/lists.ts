/** The first of the items that share a key. Keys already in `seen` count as met. */
export function distinctBy<T>(items: readonly T[], keyOf: (item: T) => string, seen = new Set<string>()): T[] {
  return items.filter((item) => seen.size < seen.add(keyOf(item)).size);
}

/** The items that `others` has no match for, each match serving once. */
export function missingFrom<T>(items: readonly T[], others: readonly T[], keyOf: (item: T) => string): T[] {
  const counts = new Map<string, number>();
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const left = counts.get(keyOf(item)) ?? 0;
    counts.set(keyOf(item), left - 1);
    return left <= 0;
  });
}

/** Each name that either list has, with its item on each side. `item` is the later of the two. */
export function pairedByName<T extends { readonly name: string }>(before: readonly T[], after: readonly T[]) {
  const byName = (items: readonly T[]) => new Map(items.map((item) => [item.name, item]));
  const [was, is] = [byName(before), byName(after)];
  return [...new Map([...was, ...is])].map(([name, item]) => ({ item, was: was.get(name), is: is.get(name) }));
}
