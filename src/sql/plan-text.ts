/** A plan as text. Select lists are most of a plan, so they are written as tuples, a quarter of the size. */
import { itemAt, type Output, type Plan, type PlanNode, type SelectNode, type Term } from './plan.js';

type PackedColumn = [scope: number, input: number, index: number, at?: number];
type PackedCall = [name: string, ...args: PackedTerm[]];
/** A string is a literal, and a number a struct that an earlier column has. The rarer kinds stay as they are. */
type PackedTerm = string | number | PackedColumn | PackedCall | Term;
type PackedOutput = [name: Output['name'], term: PackedTerm, start?: number, end?: number];
type PackedNode = Exclude<PlanNode, SelectNode> | (Omit<SelectNode, 'columns'> & { columns: PackedOutput[] });

/** Makes it a type error to add a field to a plan without packing it. */
type EveryField<T> = Record<keyof T, unknown>;
type EveryFieldOf<Kind> = EveryField<Extract<Term, { kind: Kind }>>;

/** `f(x).*` reads one value once for each field. `structs` numbers those values, so that each stays one. */
function packTerm(term: Term, structs: Map<Term, number>): PackedTerm {
  if (term.kind === 'literal') return term.text;
  if (term.kind === 'call') {
    const args = term.args.map((arg, index) => {
      if (index > 0 || term.name !== '[]' || arg.kind !== 'call') return packTerm(arg, structs);
      const earlier = structs.get(arg);
      if (earlier !== undefined) return earlier;
      const packed = packTerm(arg, structs);
      structs.set(arg, structs.size);
      return packed;
    });
    return [term.name, ...args];
  }
  if (term.kind !== 'column') return term;
  const { scope, input, index, at } = term;
  return at === undefined ? [scope, input, index] : [scope, input, index, at];
}

const isCall = (packed: PackedColumn | PackedCall): packed is PackedCall => typeof packed[0] === 'string';

function unpackTerm(packed: PackedTerm, structs: Term[]): Term {
  if (typeof packed === 'number') return itemAt(structs, packed);
  if (typeof packed === 'string') return { kind: 'literal' as const, text: packed } satisfies EveryFieldOf<'literal'>;
  if (!Array.isArray(packed)) return packed;
  if (isCall(packed)) {
    const args = packed.slice(1).map((arg, index) => {
      const term = unpackTerm(arg, structs);
      if (index === 0 && packed[0] === '[]' && term.kind === 'call' && typeof arg !== 'number') structs.push(term);
      return term;
    });
    return { kind: 'call' as const, name: packed[0], args } satisfies EveryFieldOf<'call'>;
  }
  return {
    kind: 'column' as const,
    scope: packed[0],
    input: packed[1],
    index: packed[2],
    at: packed[3],
  } satisfies EveryFieldOf<'column'>;
}

function packOutput({ name, term, span }: Output, structs: Map<Term, number>): PackedOutput {
  const packed = packTerm(term, structs);
  return span ? [name, packed, span.start, span.end] : [name, packed];
}

function unpackOutput(packed: PackedOutput, structs: Term[]): Output {
  const { 0: name, 1: term, 2: start, 3: end } = packed;
  const span = start === undefined || end === undefined ? undefined : { start, end };
  return { name, term: unpackTerm(term, structs), span } satisfies EveryField<Output>;
}

export function writePlan(plan: Plan): string {
  const structs = new Map<Term, number>();
  const nodes = plan.nodes.map((node): PackedNode =>
    node.kind === 'select' ? { ...node, columns: node.columns.map((column) => packOutput(column, structs)) } : node,
  );
  return JSON.stringify({ ...plan, nodes });
}

function unpackPlan(text: string): Plan {
  const plan = JSON.parse(text) as Omit<Plan, 'nodes'> & { readonly nodes: readonly PackedNode[] };
  const structs: Term[] = [];
  // A slot that the resolver reserved and never filled comes back as null. Nothing refers to it.
  const nodes = plan.nodes.map((node) =>
    node?.kind === 'select' ? { ...node, columns: node.columns.map((column) => unpackOutput(column, structs)) } : node,
  );
  return { ...plan, nodes };
}

/** The two sides of a comparison read an unedited model's plan one after the other. */
let last: { readonly text: string; readonly plan: Plan } | undefined;

export function readPlan(text: string): Plan {
  if (last?.text !== text) last = { text, plan: unpackPlan(text) };
  return last.plan;
}
