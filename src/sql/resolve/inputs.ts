import type { NamePart, Shape } from '../analysis.js';
import type { Clause, JoinTree, Output, SelectNode } from '../plan.js';
import type { ResolvedRelation, Resolver } from './resolver.js';
import { Columns, type FromView } from './scope.js';

/** `t (a, b)` names the first columns. Which open columns those are cannot be told, so they stay open. */
export function renamed(resolver: Resolver, relation: ResolvedRelation, names: readonly NamePart[]): ResolvedRelation {
  if (names.length === 0) return relation;
  const open = relation.shape.findIndex((name) => typeof name !== 'string');
  const keys = names.map((name) => resolver.key(name));
  if (open < 0 || open >= keys.length) {
    return { ...relation, shape: relation.shape.map((name, index): Shape[number] => keys[index] ?? name) };
  }
  const select = new Inputs(resolver);
  const { all } = select.add(relation, []).view.columns;
  const blurred = all.slice(open).map(({ term }) => term);
  const columns = keys.map((name, index): Output => ({
    name,
    term: (index < open ? all[index]?.term : undefined) ?? {
      kind: 'call',
      name: `#position ${index}`,
      args: blurred,
    },
  }));
  return select.finish({ from: 0, columns: [...columns, ...all.slice(open)] });
}

/** A select under construction, and the inputs that it has so far. */
export class Inputs {
  readonly scope: number;
  private readonly inputs: SelectNode['inputs'][number][] = [];
  private first?: ResolvedRelation;
  private readonly tables = new Set<string>();

  constructor(private readonly resolver: Resolver) {
    this.scope = resolver.reserve();
    resolver.inputs.set(this.scope, this.inputs);
  }

  add(relation: ResolvedRelation, path: readonly string[], lateral = false): { tree: JoinTree; view: FromView } {
    const { scope } = this;
    const { node, shape, tables, label, isElement, hasOffset } = relation;
    const input = this.inputs.push(lateral ? { node, lateral } : { node }) - 1;
    this.first ??= relation;
    for (const table of tables) this.tables.add(table);
    this.resolver.countColumns(shape.length);
    const columns = new Columns(shape.map((name, index) => ({ name, term: { kind: 'column', scope, input, index } })));
    return { tree: input, view: { sources: [{ path, label, columns, tables, isElement, hasOffset }], columns } };
  }

  /** The one input, where it does not depend on this select. */
  onlyInput(): ResolvedRelation | undefined {
    return this.inputs.length === 1 && !this.inputs[0]?.lateral ? this.first : undefined;
  }

  finish(parts: Partial<SelectNode> & Pick<SelectNode, 'columns'>): ResolvedRelation {
    const none: readonly Clause[] = [];
    const { scope: node, inputs } = this;
    this.resolver.nodes[node] = {
      kind: 'select',
      inputs,
      where: none,
      having: none,
      qualify: none,
      orderBy: [],
      ...parts,
    };
    return { node, shape: parts.columns.map(({ name }) => name), tables: [...this.tables] };
  }
}
