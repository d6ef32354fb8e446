import type { Estate } from '../../estate/index.js';
import { namespacesOf } from '../../impact/index.js';
import { coverage, type DatasetRecord } from '../../runtime/index.js';
import type { NamespaceCoverage } from './facts.js';

const EXAMPLES = 5;

function namesIn<T>(items: readonly T[], place: (item: T) => readonly { name: string }[], name: (item: T) => string) {
  const found = new Map<string, string[]>();
  for (const item of items) {
    for (const { name: namespace } of place(item)) {
      const names = found.get(namespace) ?? [];
      names.push(name(item));
      found.set(namespace, names);
    }
  }
  return found;
}

export function namespaceCoverage(
  estate: Estate,
  datasets: readonly DatasetRecord[],
  jobs: Parameters<typeof coverage>[2],
): NamespaceCoverage[] {
  // Each is placed by the rule that reports use, so the two cannot disagree.
  const fromDbt = namesIn(
    estate.assets,
    (asset) => namespacesOf({ assets: [asset] }),
    ({ relation }) => relation,
  );
  const seen = namesIn(
    datasets,
    (dataset) => coverage([], [dataset], []),
    ({ name }) => name,
  );
  return coverage(namespacesOf(estate), datasets, jobs)
    .map(({ name, mapped, lastSeen }) => {
      const [assets, others] = [fromDbt.get(name) ?? [], seen.get(name) ?? []];
      const referred = new Map([...others, ...assets].map((each) => [each.toLowerCase(), each]));
      return {
        name,
        mapped,
        lastSeen: lastSeen === undefined ? undefined : Date.parse(lastSeen),
        assets: assets.length,
        datasets: others.length,
        examples: mapped ? [] : [...referred.values()].sort().slice(0, EXAMPLES),
      };
    })
    .sort((a, b) => Number(a.mapped) - Number(b.mapped));
}
