import type { OpenColumns, Shape } from '../analysis.js';
import { type CallTerm, itemAt, type Plan, type PlanNode, selectAt, type Term, unnested } from '../plan.js';
import { carrierOf, ELEMENT, type FieldPath, fieldsOf, headOf, pathInto } from './calls.js';
import { nestedType } from './types.js';

/** The fields at `path` in a table's column. For its open columns, the path starts with the key of one. */
export type TableFields = (table: string, column: Shape[number], path: FieldPath) => Shape | undefined;

/** Gives the fields of one value, at a path within it. */
type Fields = (path: FieldPath) => Shape | undefined;

/** Most warehouses pair two structs' fields by position, so a name is only sure where all have the same ones. */
function agreed(values: readonly Fields[], path: FieldPath): Shape | undefined {
  const [first, ...others] = values;
  const fields = first?.(path);
  if (!fields || others.length === 0) return fields;
  const text = JSON.stringify(fields);
  const outer = path.findLastIndex((step) => step !== ELEMENT);
  const alike = others.every((other) => JSON.stringify(other(path)) === text);
  return alike && (outer < 0 || agreed(values, path.slice(0, outer))) ? fields : undefined;
}

function typeFields(type: string | undefined, [step, ...rest]: FieldPath): Shape | undefined {
  if (type === undefined) return undefined;
  const { fields, element } = nestedType(type);
  if (step === undefined) return fields?.map(([key]) => key);
  return typeFields(step === ELEMENT ? element : fields?.find(([key]) => key === step)?.[1], rest);
}

/** `#members` has the names of its open columns as JSON. */
function openIn(term: Term): OpenColumns | undefined {
  const names = term.kind === 'call' && term.name === '#members' ? term.args[1] : undefined;
  return names?.kind === 'literal' ? (JSON.parse(names.text) as OpenColumns) : undefined;
}

/** Tells which fields a value has. Undefined means that it is no struct, or that they are not known. */
export class Layouts {
  private readonly known = new Map<Term, Map<string, Shape | undefined>>();

  /** `nodes` may still be growing. `inputOf` gives the node behind an input of a select. */
  constructor(
    private readonly nodes: readonly (PlanNode | undefined)[],
    private readonly inputOf: (scope: number, input: number) => number,
    private readonly ofTable?: TableFields,
  ) {}

  static of({ nodes }: Plan, ofTable?: TableFields): Layouts {
    return new Layouts(nodes, (scope, input) => itemAt(selectAt(nodes, scope).inputs, input).node, ofTable);
  }

  fields(term: Term, path: FieldPath = []): Shape | undefined {
    if (term.kind === 'literal') return undefined;
    const byPath = this.known.get(term) ?? new Map<string, Shape | undefined>();
    this.known.set(term, byPath);
    const key = JSON.stringify(path);
    // An alias read by a lateral input may itself read that input.
    if (!byPath.has(key)) byPath.set(key, undefined).set(key, this.ofTerm(term, path));
    return byPath.get(key);
  }

  ofColumn(nodeIndex: number, index: number, path: FieldPath): Shape | undefined {
    const node = this.nodes[nodeIndex];
    if (node?.kind === 'table') return this.ofTable?.(node.id, itemAt(node.shape, index), path);
    if (node?.kind === 'set') {
      const branches = node.branches.flatMap((branch, i): Fields[] => {
        const pick = node.picks[index]?.[i];
        if (typeof pick !== 'number') return pick?.length === 0 ? [] : [() => undefined];
        return this.isNull(branch, pick) ? [] : [(inner) => this.ofColumn(branch, pick, inner)];
      });
      return agreed(branches, path);
    }
    const term = node && 'columns' in node ? node.columns[index]?.term : undefined;
    return term && this.fields(term, path);
  }

  private isNull(nodeIndex: number, index: number): boolean {
    const node = this.nodes[nodeIndex];
    const term = node?.kind === 'select' ? node.columns[index]?.term : undefined;
    return term !== undefined && headOf(term) === 'null';
  }

  private ofTerm(term: Exclude<Term, { kind: 'literal' }>, path: FieldPath): Shape | undefined {
    switch (term.kind) {
      case 'column':
        return this.ofColumn(this.inputOf(term.scope, term.input), term.index, path);
      case 'output':
        return this.ofColumn(term.scope, term.index, path);
      case 'member':
        return this.within(term.of, term.name, path);
      case 'element': {
        const array = unnested(this.nodes[term.of]);
        return array && this.within(array, ELEMENT, path);
      }
      case 'subquery': {
        const node = this.nodes[term.node];
        const shape =
          node?.kind === 'select' ? node.columns.map(({ name }) => name) : node?.kind === 'set' && node.shape;
        const isOneValue = !term.exists && shape && shape.length === 1 && typeof shape[0] === 'string';
        return isOneValue ? this.ofColumn(term.node, 0, path) : undefined;
      }
      case 'choice':
        return undefined;
      case 'call':
        return this.ofCall(term, path);
    }
  }

  private within(term: Term, takes: FieldPath[number], path: FieldPath): Shape | undefined {
    const inner = pathInto({ takes }, path);
    return inner && this.fields(term, inner);
  }

  private ofCall(term: CallTerm, path: FieldPath): Shape | undefined {
    const { name, args } = term;
    const [first, second] = args;
    if (!first) return undefined;
    const open = path.length === 0 ? openIn(term) : undefined;
    if (open) return [open];
    if (name === '#members' || name === '#fields' || name === '#without') return this.fields(first, path);
    if (/^(?:try_|safe_)?cast$/.test(name)) return typeFields(second && headOf(second), path);

    const fields = fieldsOf(name, args, headOf);
    if (fields) {
      if (path.length === 0) return fields.map(([key, value]) => openIn(value) ?? key);
      const [field, twin] = fields.filter(([key]) => key === path[0]);
      return field && !twin ? this.fields(field[1], path.slice(1)) : undefined;
    }
    const carrier = carrierOf(name, args, headOf);
    const inner = carrier && pathInto(carrier, path);
    const carried = carrier?.carried.map((index) => (at: FieldPath) => this.fields(itemAt(args, index), at));
    return carried && inner && agreed(carried, inner);
  }
}

/** Whether each field on the way to `path` is known, and so is the same field in every struct that the value may be. */
export function isKnownAlong(fieldsAt: Fields, path: FieldPath): boolean {
  return path.every((step, index) => step === ELEMENT || fieldsAt(path.slice(0, index)) !== undefined);
}
