import type { Evidence } from '../estate/index.js';
import type { ModelEffect } from '../impact/index.js';
import { rankedConsumers } from './consumers.js';
import { worstFirst } from './effects.js';
import type { Subject } from './subject.js';
import { clip, oneLine } from './text.js';

export interface Diagram {
  /** Mermaid statements. */
  readonly lines: readonly string[];
  /** How many nodes and edges did not fit. */
  readonly omittedNodes: number;
  readonly omittedEdges: number;
}

interface Node {
  readonly id: string;
  readonly name: string;
  readonly rounded: boolean;
  readonly style: 'broken' | 'unknown' | 'edited' | undefined;
  readonly parents: readonly { readonly asset: string; readonly evidence: Evidence }[];
}

// Mermaid refuses 500 edges or 50,000 characters, and is unreadable long before either.
const MAX_NODES = 25;
const MAX_EDGES = 100;
const MAX_LABEL = 60;

/** Absent when there is no edge to draw. */
export function diagram(subject: Subject): Diagram | undefined {
  const nodes = allNodes(subject);
  const kept = mostImportant(nodes);
  const keys = new Map(kept.map((node, index) => [node.id, `n${index}`]));
  const edges = kept.flatMap((node) =>
    node.parents
      .filter(({ asset }) => keys.has(asset))
      .map(
        ({ asset, evidence }) => `${keys.get(asset)} ${evidence === 'inferred' ? '-.->' : '-->'} ${keys.get(node.id)}`,
      ),
  );
  if (edges.length === 0) return undefined;
  return {
    lines: [...kept.map((node, index) => declare(`n${index}`, node)), ...edges.slice(0, MAX_EDGES)],
    omittedNodes: nodes.length - kept.length,
    omittedEdges: Math.max(0, edges.length - MAX_EDGES),
  };
}

export function allNodes(subject: Subject): Node[] {
  const consumers = rankedConsumers(subject)
    .filter(({ kind }) => kind !== 'test')
    .map(({ id, name, effect, evidence, reads }): Node => {
      const style = effect === 'breaks' ? 'broken' : effect === 'changes' ? undefined : 'unknown';
      return { id, name, rounded: true, style, parents: reads.map(({ asset }) => ({ asset, evidence })) };
    });
  const models = worstFirst(subject.impact.models).map((model): Node => ({
    id: model.id,
    name: model.name,
    rounded: false,
    style: styleOf(model),
    parents: model.via,
  }));
  const failing = models.filter(({ style }) => style === 'broken');
  return [...failing, ...consumers, ...models.filter(({ style }) => style !== 'broken')];
}

function styleOf({ fails, unknown, edited }: ModelEffect): Node['style'] {
  if (fails) return 'broken';
  if (unknown) return 'unknown';
  return edited ? 'edited' : undefined;
}

/** Takes each node with one path back to an edit, so that what is drawn is connected. */
function mostImportant(nodes: readonly Node[]): Node[] {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const kept = new Set<Node>();
  for (const start of nodes) {
    const path: Node[] = [];
    let node: Node | undefined = start;
    while (node !== undefined && !kept.has(node) && kept.size + path.length <= MAX_NODES) {
      path.unshift(node);
      node = node.parents.map(({ asset }) => byId.get(asset)).find((parent) => parent && !path.includes(parent));
    }
    if (kept.size + path.length <= MAX_NODES) for (const step of path) kept.add(step);
  }
  return [...kept];
}

function declare(key: string, { name, rounded, style }: Node): string {
  const shape = rounded ? `(["${label(name)}"])` : `["${label(name)}"]`;
  return `${key}${shape}${style === undefined ? '' : `:::${style}`}`;
}

/** Even inside quotes Mermaid reads Markdown, HTML and directives, so all but letters and digits become entities. */
function label(name: string): string {
  return clip(oneLine(name) || ' ', MAX_LABEL).replace(
    /[^A-Za-z\d_]|(?<![A-Za-z\d_])_|_(?![A-Za-z\d_])/gu,
    (char) => `#${char.codePointAt(0)};`,
  );
}
