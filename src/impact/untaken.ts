/** An edit to code that the analysed settings do not run is unknown, as production may have others. */
import { type Asset, hasPlan, missingFrom, type Problem, type Untaken } from '../estate/index.js';

export const UNTAKEN = {
  severity: 'gap',
  code: 'branch-not-taken',
  fix: 'Review it by hand, or analyse it with a `target`, `env` or `vars` in .callisto.yml under which it runs.',
} as const;

const firstNew = ({ untaken = [] }: Asset, other: Asset): Untaken | undefined =>
  missingFrom(untaken, other.untaken ?? [], ({ digest }) => digest)[0];

export function untakenGaps(before: Asset | undefined, after: Asset | undefined): Problem[] {
  if (!before || !after || before.untaken === after.untaken || !hasPlan(before) || !hasPlan(after)) return [];
  const come = firstNew(after, before);
  const changed = come ?? firstNew(before, after);
  if (!changed) return [];
  const { file, line } = come ?? after.location;
  const message = `${changed.what} changed, and may do something else under another target, environment, var, flag or date.`;
  return [{ file, line, ...UNTAKEN, message }];
}
