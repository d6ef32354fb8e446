/** Edits to the nodes that these settings disable, and that production's may not. */
import { type Estate, pairedByName, type Problem } from '../estate/index.js';
import type { ModelEffect } from './impact.js';
import { unaffected } from './outline.js';
import { describeChange } from './project-changes.js';
import { UNTAKEN } from './untaken.js';

/** Both sides with those nodes enabled, and what the change does there. */
interface WhenOn {
  readonly base: Estate;
  readonly head: Estate;
  readonly effects: readonly ModelEffect[];
}

/** The settings that enable it may also mend it, or be another engine's. */
function withoutFailure(effect: ModelEffect): ModelEffect {
  const doubts = effect.faults.map((fault): Problem => ({
    ...fault,
    severity: 'gap',
    message: `It is disabled under these settings, and may fail where it is not: ${fault.message}`,
  }));
  const [gaps, behind] = [
    [...effect.gaps, ...doubts],
    [...effect.behind, ...effect.blockedBy],
  ];
  const unknown = gaps.length + behind.length > 0;
  return { ...effect, disabled: true, fails: false, faults: [], blockedBy: [], gaps, behind, unknown };
}

export function disabledModels(base: Estate, head: Estate, whenOn: WhenOn | undefined): ModelEffect[] {
  // A model that is switched on or off has an effect of its own.
  const enabled = new Set([...base.assets, ...head.assets].map(({ id }) => id));
  const edited = pairedByName(base.unanalysed, head.unanalysed).flatMap(({ item, was, is }) =>
    item.asset && was?.digest !== is?.digest
      ? [{ item, asset: item.asset, message: describeChange(item, was, is) }]
      : [],
  );
  const built = new Set(
    [...(whenOn?.base.assets ?? []), ...(whenOn?.head.assets ?? [])].map(({ location }) => location.file),
  );
  const reached = new Set(edited.map(({ asset }) => asset.id));
  const analysed = (whenOn?.effects ?? []).filter(
    ({ id, via }) =>
      !enabled.has(id) && (reached.has(id) || (via.some(({ asset }) => reached.has(asset)) && reached.add(id))),
  );
  const unanalysed = edited
    .filter(({ item }) => !built.has(item.file))
    .map(({ item: { file, line }, asset, message }): ModelEffect => {
      const effect = unaffected({ ...asset, location: { file, line }, owners: [] });
      return { ...effect, disabled: true, edited: true, unknown: true, gaps: [{ file, line, ...UNTAKEN, message }] };
    });
  return [...analysed.map(withoutFailure), ...unanalysed];
}
