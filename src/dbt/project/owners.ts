import { dataOf, isData, listOf, recordsOf, textOf, type Data } from './data.js';
import type { DbtProject } from './project.js';

/** An owner is a name, a list of them, or a mapping with a name or an email address. */
export function ownerNames(owner: unknown): string[] {
  return listOf(owner).flatMap(
    (one) => (isData(one) ? (textOf(one.name) ?? ownerNames(one.email)) : textOf(one)) || [],
  );
}

export const groupsOf = ({ members }: DbtProject): Data[] =>
  members.flatMap(({ properties }) => properties.flatMap(({ data }) => recordsOf(data.groups)));

export function mayHaveGroup(project: DbtProject, group: string): boolean {
  return (
    project.missingPackages.length + project.unreadProperties.length > 0 ||
    groupsOf(project).some(({ name }) => name === group || textOf(name)?.includes('{'))
  );
}

const groupOwners = new WeakMap<DbtProject, ReadonlyMap<unknown, readonly string[]>>();

/** From `meta.owner` and the group. */
export function ownersOf(project: DbtProject, config: Data): string[] {
  let groups = groupOwners.get(project);
  if (!groups) {
    const declared = groupsOf(project);
    groupOwners.set(project, (groups = new Map(declared.map((group) => [group.name ?? '', ownerNames(group.owner)]))));
  }
  return [...new Set([...ownerNames(dataOf(config.meta).owner), ...(groups.get(config.group) ?? [])])];
}
