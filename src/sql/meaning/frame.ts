import { followsOrder, isAggregate, isVolatile, readsOtherRows, returnsSet, WINDOWED } from '../functions.js';
import { type CallTerm, itemAt, type Output, type Term } from '../plan.js';
import type { Canonical } from './canonical.js';
import { idsOf, type Relation, type Rows, type Symbols, type Value } from './symbols.js';

/**
 * Each reading gives a true meaning, so one that matches is proof. `mirrored` takes inputs that cannot be told apart
 * last first, and `narrowed` simplifies outer joins and filters.
 */
export type Reading = 'plain' | 'mirrored' | 'narrowed';

/** What a frame needs from the evaluation of its plan. */
export interface Evaluation {
  readonly symbols: Symbols;
  readonly canonical: Canonical;
  readonly reading: Reading;
  /** The selects being evaluated, by node. */
  readonly frames: Map<number, Frame>;
  /** Counts calls such as `random()`, no two of which are the same. */
  volatileCalls: number;
  /** `depth` counts the subqueries around the node. */
  relation(node: number, depth: number): Relation;
}

const hasClause = ({ args }: CallTerm, name: string): boolean =>
  args.some((arg) => arg.kind === 'call' && arg.name === name);

/** Whether, having no ORDER BY of its own, it takes rows in the order they come. */
function takesInputOrder(term: CallTerm): boolean {
  if (hasClause(term, '#order')) return false;
  const [inner] = term.args;
  if (term.name !== '#over' || inner?.kind !== 'call') return followsOrder(term.name);
  const name = inner.name.replace(WINDOWED, '');
  return !hasClause(inner, '#order') && (followsOrder(name) || !isAggregate(name, []) || hasClause(term, '#frame'));
}

/** One select as its clauses apply in turn: its rows so far, and what each term means on them. */
export class Frame {
  rows: Rows = { atoms: [], filters: [] };
  order?: string;
  private readonly inputs: (readonly Value[] | undefined)[] = [];
  private groups?: { readonly atom: string; readonly keys: ReadonlySet<string>; readonly nullable: boolean };
  private readonly ungrouped = new Map<Term, Value>();
  private readonly grouped = new Map<Term, Value>();

  constructor(
    private readonly evaluation: Evaluation,
    private readonly scope: number,
    private readonly outputs: readonly Output[],
    readonly depth: number,
  ) {}

  input(index: number): readonly Value[] {
    return itemAt(this.inputs, index);
  }

  setInput(index: number, values: readonly Value[]): void {
    this.inputs[index] = values;
    this.ungrouped.clear();
  }

  rewriteInputs(rewrite: (value: Value) => Value): void {
    for (const [index, values] of this.inputs.entries()) if (values) this.setInput(index, values.map(rewrite));
  }

  /** `nullable`: under ROLLUP, a key is null on the total rows. */
  groupBy(atom: string, keys: readonly Value[], nullable: boolean): void {
    this.groups = { atom, keys: new Set(idsOf(keys)), nullable };
    this.rows = { atoms: [atom], filters: [] };
  }

  values(terms: readonly Term[]): Value[] {
    return terms.map((term) => this.value(term));
  }

  value(term: Term): Value {
    if (!this.groups) return this.rowValue(term);
    if (term.kind === 'output' && term.scope === this.scope) return this.value(itemAt(this.outputs, term.index).term);
    const known = this.grouped.get(term);
    if (known) return known;
    const plain = this.rowValue(term);
    const whole = term.kind !== 'call' || this.groups.keys.has(plain.id) || isAggregate(term.name, term.args);
    const value = whole
      ? this.evaluation.symbols.through(this.groups.atom, plain, this.groups.nullable && this.groups.keys.has(plain.id))
      : this.call(term, this.values(term.args));
    this.grouped.set(term, value);
    return value;
  }

  /** The value on the rows before grouping. */
  private rowValue(term: Term): Value {
    if (term.kind === 'column' && term.scope === this.scope)
      return this.inputs[term.input]?.[term.index] ?? this.circular();
    let value = this.ungrouped.get(term);
    if (value) return value;
    // An alias read by a lateral input may itself read that input.
    if (term.kind === 'output') this.ungrouped.set(term, this.circular());
    this.ungrouped.set(term, (value = this.compute(term)));
    return value;
  }

  private circular(): Value {
    return { id: this.evaluation.symbols.id('circular') };
  }

  private compute(term: Term): Value {
    const { symbols, canonical, frames } = this.evaluation;
    switch (term.kind) {
      case 'literal':
        return canonical.literal(term.text);
      case 'member':
        return symbols.member(this.rowValue(term.of), term.name);
      case 'choice':
        return canonical.call(
          '#choice',
          term.options.map((option) => this.rowValue(option)),
        );
      case 'call':
        return this.call(
          term,
          term.args.map((arg) => this.rowValue(arg)),
        );
      case 'subquery': {
        const { rows, order, values } = this.evaluation.relation(term.node, this.depth + 1);
        return {
          id: symbols.id(term.exists ? 'exists' : 'subquery', [
            symbols.rows(rows),
            ...(term.exists ? [] : [order ?? '', ...idsOf(values)]),
          ]),
        };
      }
      case 'column':
      case 'output': {
        if (term.kind === 'output' && term.scope === this.scope)
          return this.rowValue(itemAt(this.outputs, term.index).term);
        const owner = frames.get(term.scope);
        if (!owner) throw new Error(`Select ${term.scope} is read from outside itself.`);
        // Counted outward, so that a subquery means the same wherever it stands.
        return symbols.through(symbols.atom(`outer ${this.depth - owner.depth}`, []), owner.value(term));
      }
    }
  }

  private call(term: CallTerm, args: readonly Value[]): Value {
    const { symbols, canonical } = this.evaluation;
    const { name } = term;
    const context: string[] = [];
    if (readsOtherRows(name) || returnsSet(name) || isVolatile(name)) context.push(symbols.rows(this.rows));
    if (isVolatile(name)) context.push(symbols.atom(`call ${this.evaluation.volatileCalls++}`, []));
    if (this.order !== undefined && takesInputOrder(term)) context.push(this.order);
    return canonical.call(name, [...args, ...context.map((id) => ({ id }))]);
  }
}
