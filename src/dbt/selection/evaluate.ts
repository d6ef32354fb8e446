/** Works out what a definition selects, as far as the files decide it. */
import { digestOf } from '../cache/digest.js';
import type { Criterion, SelectorDefinition } from './definition.js';
import type { Selectable, SelectionGraph } from './graph.js';
import { configMatcher, methodNamed } from './methods.js';

export interface Selection {
  /** True for a node that is selected. For one that may be, a digest of all that decides it. */
  readonly members: ReadonlyMap<string, true | string>;
  /** The criteria that could not be evaluated. */
  readonly open: ReadonlySet<Criterion>;
}

type Member = true | string | undefined;

const undecided = (kind: string, members: readonly Member[]): Member => {
  const digests = members.filter((member) => typeof member === 'string').sort();
  return digests.length > 0 ? digestOf(kind, digests) : undefined;
};
const inAny = (members: readonly Member[]): Member => members.includes(true) || undecided('any', members);
const inAll = (members: readonly Member[]): Member =>
  members.length === 0 || members.includes(undefined) ? undefined : (undecided('all', members) ?? true);

function inFirstOnly([first, ...rest]: readonly Member[]): Member {
  const excluded = inAny(rest);
  return excluded === true ? undefined : inAll([first, excluded === undefined || digestOf('not', excluded)]);
}

const COMBINE = { union: inAny, intersection: inAll, difference: inFirstOnly };

function relatives(start: Iterable<string>, edges: ReadonlyMap<string, readonly string[]>, depth: number): Set<string> {
  const found = new Set(start);
  let layer = [...found];
  for (let step = 0; step < depth && layer.length > 0; step++)
    layer = layer.flatMap((id) => edges.get(id) ?? []).filter((id) => found.size < found.add(id).size);
  return found;
}

export class Evaluator {
  private readonly parents = new Map<string, readonly string[]>();
  private readonly children = new Map<string, string[]>();
  /** By digest, as inheritance and YAML aliases repeat a definition many times. */
  private readonly known = new Map<string, Selection>();

  constructor(private readonly graph: SelectionGraph) {
    const ids = new Set(graph.nodes.map(({ id }) => id));
    for (const { id, parents } of graph.nodes) {
      const inProject = parents.filter((parent) => ids.has(parent));
      this.parents.set(id, inProject);
      for (const parent of inProject) if (!this.children.get(parent)?.push(id)) this.children.set(parent, [id]);
    }
  }

  select(definition: SelectorDefinition): Selection {
    let selection = this.known.get(definition.digest);
    if (selection) return selection;
    if (definition.kind === 'criterion') selection = this.byCriterion(definition);
    else {
      const parts = definition.parts.map((part) => this.select(part));
      const members = new Map<string, true | string>();
      for (const { id } of this.graph.nodes) {
        const member = COMBINE[definition.kind](parts.map((part) => part.members.get(id)));
        if (member) members.set(id, member);
      }
      selection = { members, open: new Set(parts.flatMap(({ open }) => [...open])) };
    }
    this.known.set(definition.digest, selection);
    return selection;
  }

  private byCriterion(criterion: Criterion): Selection {
    const { nodes } = this.graph;
    const matches = this.matcherFor(criterion);
    if (!matches) {
      const members = new Map(nodes.map((node) => [node.id, readBy(criterion, node)]));
      return { members, open: new Set([criterion]) };
    }
    const picked = nodes.filter(matches).map(({ id }) => id);
    const ids = [
      ...relatives(picked, this.parents, criterion.parents),
      ...relatives(picked, this.children, criterion.children),
      ...(criterion.childrensParents
        ? relatives(relatives(picked, this.children, Infinity), this.parents, Infinity)
        : []),
    ];
    return { members: new Map(ids.map((id) => [id, true])), open: new Set() };
  }

  private matcherFor(criterion: Criterion): ((node: Selectable) => boolean) | undefined {
    const { value, keys, parents, childrensParents, templated } = criterion;
    const method = methodNamed(criterion.method);
    if (method.picksConsumers && parents === 0 && !childrensParents) return () => false;
    if (templated) return undefined;
    if (typeof value === 'string') return method.matcher?.(value, keys, this.graph);
    return criterion.method === 'config' ? configMatcher(value, keys) : undefined;
  }
}

/** Digest of what a criterion that we cannot evaluate looks at in a node. */
export function readBy({ method, keys }: Criterion, node: Selectable): string {
  return digestOf(method, methodNamed(method).reads(node, keys));
}
