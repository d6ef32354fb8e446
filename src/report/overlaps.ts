import type { Overlap, Subject } from './subject.js';
import { code, names, type Text } from './text.js';

/** One sentence for each other pull request and each way in which the two collide. Removals come first. */
export function overlapLines({ context }: Subject): Text[] {
  const groups = new Map<string, { first: Overlap; columns: Set<string>; readers: Set<string> }>();
  const removalsFirst = (context.overlaps ?? []).toSorted(
    (a, b) => Number(b.change === 'removes') - Number(a.change === 'removes'),
  );
  for (const overlap of removalsFirst) {
    const key = `${overlap.number} ${overlap.changedBy} ${overlap.change}`;
    const group = groups.get(key) ?? { first: overlap, columns: new Set(), readers: new Set() };
    groups.set(key, group);
    group.columns.add(`${overlap.model}.${overlap.column}`);
    group.readers.add(overlap.reader);
  }
  return [...groups.values()].map(({ first: { number, changedBy, change }, columns, readers }): Text => {
    const label = `#${number}`;
    const url = context.repositoryUrl && `${context.repositoryUrl}/pull/${number}`;
    const other: Text = url ? { kind: 'link', value: label, label, url } : code(label);
    const [what, where] = [names([...columns], 3), names([...readers], 2)];
    return changedBy === 'this'
      ? [other, ' starts to read ', what, ' in ', where, `, which this pull request ${change}.`]
      : [other, ` ${change} `, what, ', which this pull request starts to read in ', where, '.'];
  });
}
