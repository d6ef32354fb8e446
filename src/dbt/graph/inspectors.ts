import { INSPECTORS, reachOf } from '../context/reach.js';
import { hooksOf } from '../passes/hooks.js';
import type { Node } from '../project/node.js';
import type { Member } from '../project/project.js';
import type { Registry } from './registry.js';

function readsGraph(node: Node): boolean {
  const words = [node.words ?? '', ...hooksOf(node).map(({ sql }) => sql.replace(/\W+/g, ' '))].join(' ');
  const macros = reachOf(node.project, node.member).macros(words);
  return /\bgraph\b/.test(words) || macros.some(({ source }) => /\bgraph\s*[.[]/.test(source));
}

/** A project may give such a package a seed, of exceptions for one. */
const isOwn = (reader: Node, member: Member, kind: Node['kind']): boolean =>
  member === reader.member ? kind !== 'source' || INSPECTORS.has(member.name) : kind === 'seed' && member.editable;

/**
 * The installed packages whose models only describe the project: they read its `graph` and none of its tables, and
 * no other model reads theirs. Every new node changes them, which tells a reviewer nothing.
 */
export function inspectorsIn(registry: Registry): Set<Member> {
  const models = registry.nodes.filter(({ kind }) => kind === 'model' || kind === 'snapshot');
  const linked = new Set(
    models.flatMap((node) =>
      registry.parentsOf(node).flatMap(({ member, kind }) => (isOwn(node, member, kind) ? [] : [member, node.member])),
    ),
  );
  const inspectors = new Set<Member>();
  for (const node of models) {
    const { member } = node;
    if (member.editable || linked.has(member) || inspectors.has(member)) continue;
    if (INSPECTORS.has(member.name) || readsGraph(node)) inspectors.add(member);
  }
  return inspectors;
}
