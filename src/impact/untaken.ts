/** An edit to code that the analysed settings do not run is unknown, as production may have others. */
import type { Asset, Problem, Untaken } from '../estate/index.js';
import { hasPlan } from './own-change.js';

export const UNTAKEN = {
  severity: 'gap',
  code: 'branch-not-taken',
  fix: 'Review it by hand, or analyse it with a `target`, `env` or `vars` in .callisto.yml under which it runs.',
} as const;

/** Those of `some` that `others` has no match for, each match serving once. */
function unmatched(some: readonly Untaken[] = [], others: readonly Untaken[] = []): Untaken[] {
  const counts = new Map<string, number>();
  for (const { digest } of others) counts.set(digest, (counts.get(digest) ?? 0) + 1);
  return some.filter(({ digest }) => {
    const left = counts.get(digest) ?? 0;
    counts.set(digest, left - 1);
    return left <= 0;
  });
}

export function untakenGaps(before: Asset | undefined, after: Asset | undefined): Problem[] {
  if (!before || !after || before.untaken === after.untaken || !hasPlan(before) || !hasPlan(after)) return [];
  const [come] = unmatched(after.untaken, before.untaken);
  const changed = come ?? unmatched(before.untaken, after.untaken)[0];
  if (!changed) return [];
  const { file, line } = come ?? after.location;
  const message = `${changed.what} changed, and may do something else under another target, environment, var, flag or date.`;
  return [{ file, line, ...UNTAKEN, message }];
}
