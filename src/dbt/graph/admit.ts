import { assumeAlike, type Problem, STATE_TARGET } from '../../estate/index.js';
import { relationKey, splitName, type NamePart } from '../../sql/index.js';
import { renderName } from '../context/relation.js';
import { displayNameOf, isEphemeral, type Node, type Parsed, type RelationName } from '../project/node.js';
import { assumedOf } from './assumed.js';

/** A configured name may hold quotes or dots of its own, so the parts come from the rendered text. */
export const partsOf = ({ relation, project: { settings } }: Node): readonly NamePart[] =>
  splitName(renderName(relation, settings.dialect), settings.dialect);

const keys = new WeakMap<RelationName, string>();

export function relationKeyOf(node: Node): string {
  let key = keys.get(node.relation);
  if (key === undefined) keys.set(node.relation, (key = relationKey(partsOf(node), node.project.settings.dialect)));
  return key;
}

export function buildsRelation(node: Node): boolean {
  return node.kind !== 'source' && node.kind !== 'test' && !isEphemeral(node);
}

function withFault<T extends Parsed>(node: T, code: string, message: string, fix: string): T {
  const problem: Problem = { ...node.location, severity: 'fault', code, message, fix };
  return { ...node, problems: [...node.problems, problem] };
}

/** Keeps the first of the nodes that share a name in one package, and gives it the fault. */
export function withoutDuplicates(nodes: readonly Node[]): Node[] {
  const kept = new Map<string, Node>();
  for (const node of nodes) {
    const family = node.kind === 'source' || node.kind === 'test' ? node.kind : 'ref';
    const key = `${family}.${node.member.name}.${displayNameOf(node)}`;
    const first = kept.get(key);
    const message = `The name ${displayNameOf(node)} is also taken by a ${node.kind} in ${node.location.file}.`;
    kept.set(key, first ? withFault(first, 'duplicate-name', message, 'Rename, disable or remove one of them.') : node);
  }
  return [...kept.values()];
}

/** dbt refuses a project in which two nodes would build the same table. */
export function withRelationClashes(nodes: readonly Node[]): Node[] {
  const builders = new Map<string, Node>();
  const found = new Map<Node, Node>();
  const doubted = (node: Node, other: Node): Node => {
    const message = `It builds the same relation as ${other.uniqueId} if the target, which is assumed, is right.`;
    const gap = { severity: 'gap', code: 'duplicate-relation', message, fix: STATE_TARGET } as const;
    return { ...node, problems: [...node.problems, { ...node.location, ...gap }] };
  };
  for (const node of nodes.filter(buildsRelation)) {
    const key = relationKeyOf(node);
    const other = builders.get(key);
    if (!other) builders.set(key, node);
    else if (assumeAlike(assumedOf(node), assumedOf(other))) {
      const message = `It builds the same relation as ${other.uniqueId}.`;
      found.set(node, withFault(node, 'duplicate-relation', message, 'Give one of them another alias or schema.'));
    } else {
      // A gap shows only where a change reaches, which may be either.
      found.set(node, doubted(node, other)).set(other, doubted(other, node));
    }
  }
  return nodes.map((node) => found.get(node) ?? node);
}
