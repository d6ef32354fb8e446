/** Calls whose arguments' casts say that the warehouse may refuse them. Types are not inferred beyond that. */
import type { DialectName } from './analysis.js';
import { DIALECT } from './dialects/index.js';
import { type CallTerm, itemAt, type Plan, type Term } from './plan.js';
import { readPlan } from './plan-text.js';
import { wordSet } from './words.js';

export type TypeFamily = 'text' | 'number' | 'boolean' | 'time';

const FAMILIES: readonly (readonly [TypeFamily, RegExp])[] = [
  ['text', /^(n?varchar|char|character(varying)?|text|string)(\(|$)/],
  ['number', /^((big|small|tiny)?int(eger|\d+)?|number|numeric|decimal|float\d*|double(precision)?|real)(\(|$)/],
  ['boolean', /^bool(ean)?$/],
  ['time', /^(date|datetime|timestamp\w*)(\(|$)/],
];

export function typeFamily(type = ''): TypeFamily | undefined {
  const compact = type.toLowerCase().replace(/\s+/g, '');
  return FAMILIES.find(([, pattern]) => pattern.test(compact))?.[0];
}

const OF_NUMBERS = wordSet('* / % sum avg abs floor ceil ceiling sqrt ln exp power');
const OF_TEXT = wordSet('upper lower initcap trim ltrim rtrim split_part like ilike');

function refuses(name: string, family: TypeFamily, dialect: DialectName): boolean {
  const converts = DIALECT[dialect].types.convertsText;
  if (OF_NUMBERS.has(name)) return family === 'time' || (family === 'text' && !converts);
  return OF_TEXT.has(name) && family !== 'text' && !converts;
}

/** The family of a table's column, by its key. */
export type ColumnTypes = (table: string, key: string) => TypeFamily | undefined;

function familyOf(plan: Plan, term: Term | undefined, types: ColumnTypes): TypeFamily | undefined {
  if (term?.kind === 'call' && term.name.endsWith('cast')) {
    const [, type] = term.args;
    return type?.kind === 'literal' ? typeFamily(type.text) : undefined;
  }
  const select = term?.kind === 'column' ? plan.nodes[term.scope] : undefined;
  if (term?.kind !== 'column' || select?.kind !== 'select') return undefined;
  return columnFamily(plan, itemAt(select.inputs, term.input).node, term.index, types);
}

function columnFamily(plan: Plan, nodeIndex: number, index: number, types: ColumnTypes): TypeFamily | undefined {
  const node = plan.nodes[nodeIndex];
  if (node?.kind === 'select') return familyOf(plan, node.columns[index]?.term, types);
  const key = node?.kind === 'table' ? node.shape[index] : undefined;
  return node?.kind === 'table' && typeof key === 'string' ? types(node.id, key) : undefined;
}

/** The family of one of a query's outputs, where it is a cast or passes one on. */
export function outputFamily(serialisedPlan: string, key: string, types: ColumnTypes): TypeFamily | undefined {
  const plan = readPlan(serialisedPlan);
  return columnFamily(plan, plan.root, plan.shape.indexOf(key), types);
}

function callsIn(term: Term): CallTerm[] {
  return term.kind === 'call' ? [term, ...term.args.flatMap(callsIn)] : [];
}

export function mistypedCalls(serialisedPlan: string, types: ColumnTypes): { name: string; family: TypeFamily }[] {
  const plan = readPlan(serialisedPlan);
  const terms = plan.nodes.flatMap((node) => (node?.kind === 'select' ? node.columns.map(({ term }) => term) : []));
  return terms
    .flatMap(callsIn)
    .filter(({ name }) => OF_NUMBERS.has(name) || OF_TEXT.has(name))
    .flatMap(({ name, args }) => {
      // Only an operator's later arguments are of the same kind as its first.
      const families = (/\w/.test(name) ? args.slice(0, 1) : args).flatMap((arg) => familyOf(plan, arg, types) ?? []);
      const family = families.find((each) => refuses(name, each, plan.dialect));
      return family ? [{ name, family }] : [];
    });
}
