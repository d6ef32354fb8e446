import type { Problem } from '../../estate/index.js';
import { relationKey, splitName, type NamePart } from '../../sql/index.js';
import { renderName } from '../context/relation.js';
import { displayNameOf, isEphemeral, type Node, type Parsed, type RelationName } from '../project/node.js';

const splitRelations = new WeakMap<RelationName, readonly NamePart[]>();

/** A configured name may hold quotes or dots of its own, so the parts come from the rendered text. */
export function partsOf({ relation, project: { settings } }: Node): readonly NamePart[] {
  let parts = splitRelations.get(relation);
  if (!parts)
    splitRelations.set(relation, (parts = splitName(renderName(relation, settings.dialect), settings.dialect)));
  return parts;
}

export function relationKeyOf(node: Node): string {
  return relationKey(partsOf(node), node.project.settings.dialect);
}

export function buildsRelation(node: Node): boolean {
  return node.kind !== 'source' && node.kind !== 'test' && !isEphemeral(node);
}

function withFault<T extends Parsed>(node: T, code: string, message: string, fix: string): T {
  const problem: Problem = { ...node.location, severity: 'fault', code, message, fix };
  return { ...node, problems: [...node.problems, problem] };
}

/** Keeps the first of the nodes that share a name in one package, and gives it the fault. */
export function withoutDuplicates(nodes: readonly Parsed[]): Parsed[] {
  const kept = new Map<string, Parsed>();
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
  return nodes.map((node) => {
    if (!buildsRelation(node)) return node;
    const key = relationKeyOf(node);
    const other = builders.get(key);
    if (!other) {
      builders.set(key, node);
      return node;
    }
    const message = `It builds the same relation as ${other.id}.`;
    return withFault(node, 'duplicate-relation', message, 'Give one of them another alias or schema.');
  });
}

/**
 * Two projects of a repository may use one package. Its node is one asset where both give it the same relation;
 * otherwise the later one's id ends in `@` and its project's folder.
 */
export function distinctAcrossProjects(nodes: readonly Node[]): Map<Node, Node> {
  const isOwn = (node: Node) => node.member === node.project.root;
  const claims = new Map<string, Node>();
  const canonical = new Map<Node, Node>();
  for (const node of [...nodes.filter(isOwn), ...nodes.filter((it) => !isOwn(it))]) {
    const first = claims.get(node.id);
    if (!first) claims.set(node.id, node);
    const isSame = first && first.location.file === node.location.file && relationKeyOf(first) === relationKeyOf(node);
    canonical.set(node, !first ? node : isSame ? first : { ...node, id: `${node.id}@${node.project.root.dir}` });
  }
  return new Map(nodes.map((node) => [node, canonical.get(node) ?? node]));
}
