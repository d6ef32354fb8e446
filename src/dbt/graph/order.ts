import type { Node } from '../project/node.js';

export interface Work {
  parentsOf(node: Node): readonly Node[];
  /** Told of nodes that refer to each other in a ring, before any of them is built. */
  onCycle(ring: readonly Node[]): void;
  /** Builds the node from what is built so far. It may turn out to have wanted nodes that are no parents of it. */
  attempt(node: Node): Promise<{ readonly wanted: readonly Node[]; keep(): void }>;
}

/** Builds each node after its parents, and after the tables that it names directly where that closes no ring. */
export async function buildInOrder(nodes: readonly Node[], work: Work): Promise<void> {
  const done = new Set<Node>();
  // An explicit stack, as a chain of models may be longer than the call stack allows.
  const stack: { node: Node; next: number }[] = [];
  const active = new Set<Node>();
  const start = (node: Node) => {
    stack.push({ node, next: 0 });
    active.add(node);
  };
  const waitsOnActive = (node: Node) => {
    const ancestors = new Set([node]);
    for (const ancestor of ancestors) {
      if (active.has(ancestor)) return true;
      for (const parent of work.parentsOf(ancestor)) if (!done.has(parent)) ancestors.add(parent);
    }
    return false;
  };

  for (const root of nodes) {
    if (!done.has(root)) start(root);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const parent = work.parentsOf(top.node)[top.next++];
      if (parent) {
        if (active.has(parent))
          work.onCycle(stack.slice(stack.findIndex(({ node }) => node === parent)).map(({ node }) => node));
        else if (!done.has(parent)) start(parent);
        continue;
      }
      const attempt = await work.attempt(top.node);
      const wanted = attempt.wanted.find((node) => !done.has(node) && !waitsOnActive(node));
      if (wanted) {
        start(wanted);
        continue;
      }
      attempt.keep();
      done.add(top.node);
      active.delete(top.node);
      stack.pop();
    }
  }
}
