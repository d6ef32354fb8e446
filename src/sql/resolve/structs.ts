/** Structs and rows as values: making them, and reading their fields. */
import type { OpenColumns, Shape } from '../analysis.js';
import { call, type CallTerm, literal, type Output, type Term } from '../plan.js';
import {
  anonymousKey,
  carrierOf,
  type FieldPath,
  fieldsOf,
  headOf,
  isAnonymous,
  labelOf,
  openKey,
} from '../structs/calls.js';
import { nestedType } from '../structs/types.js';
import type { Resolver } from './resolver.js';
import { choose, Columns } from './scope.js';

const UNKNOWN_FIELDS: OpenColumns = { known: [], absent: [], ofStruct: true };

const field = (struct: Term, key: string): Term => call('[]', [struct, literal(`'${key}'`)]);

/** A whole row as one value, as in `to_json(t)`: its names are part of it. */
export function rowArguments(columns: readonly Output[]): Term[] {
  let open = 0;
  return columns.flatMap(({ name, term }) =>
    typeof name === 'string'
      ? [literal(labelOf(name)), term]
      : [literal(labelOf(openKey(open++))), call('#members', [term, literal(JSON.stringify(name))])],
  );
}

/** `written` are the fields' names as the query spells them. Their case shows in JSON, so it is part of the value. */
export function structOf(columns: readonly Output[], written: readonly string[] = []): Term {
  const cased = written.filter((name) => name !== name.toLowerCase());
  return call('struct', [...rowArguments(columns), ...(cased.length > 0 ? [literal(`#cased ${cased.join()}`)] : [])]);
}

/** The fields at `path` in a value, where each is known and has a name. */
export function knownFields(resolver: Resolver, term: Term, path?: FieldPath): Shape | undefined {
  const fields = resolver.dialect.structs.constructors.length > 0 ? resolver.layouts.fields(term, path) : undefined;
  return fields?.some((key) => typeof key === 'string' && isAnonymous(key)) ? undefined : fields;
}

/** A struct's fields as columns, which are open where they are not known. */
export function spread(struct: Term, fields: Shape | undefined): Output[] {
  if (!fields) return [{ name: UNKNOWN_FIELDS, term: call('#fields', [struct]) }];
  let open = 0;
  return fields.map((name) =>
    typeof name === 'string'
      ? { name, term: field(struct, name) }
      : { name: { ...name, ofStruct: true }, term: call('#fields', [field(struct, openKey(open++))]) },
  );
}

export function readField(resolver: Resolver, struct: Term, written: string, at: number): Term {
  const fields = knownFields(resolver, struct);
  if (!fields) return field(struct, written);
  const key = fields.includes(written) ? written : written.toLowerCase();
  if (fields.includes(key)) return field(struct, key);
  const { known, possible } = new Columns(spread(struct, fields)).members(key, at);
  const member = choose(known.length > 0 ? known : possible);
  if (member) return member;
  const column = resolver.display(key);
  const message = `Field \`${column}\` does not exist in the struct that it is read from.`;
  resolver.fault({ code: 'missing-column', message, offset: at, column, tables: [] });
  return call('#missing', [literal(key)]);
}

/** The values of a struct or tuple that is written out, where its fields are paired with another's by position. */
function positionalValues(resolver: Resolver, term: Term): readonly Term[] | undefined {
  if (term.kind !== 'call') return undefined;
  const fields = fieldsOf(term.name, term.args, headOf);
  if (term.name === '#row') return fields ? undefined : term.args;
  const byName = resolver.dialect.structs.matchByName && fields?.some(([key]) => !isAnonymous(key));
  const isOpen = fields?.some(([, value]) => headOf(value) === '#members(');
  return byName || isOpen ? undefined : fields?.map(([, value]) => value);
}

/** `cast(row(a, b) as row(x int, y int))` is a cast of each field. */
function castEach(resolver: Resolver, value: Term, type: string): Term {
  const { fields, element } = nestedType(type);
  if (element !== undefined && value.kind === 'call' && value.name === '#array' && value.args.length > 0) {
    return call(
      '#array',
      value.args.map((each) => castEach(resolver, each, element)),
    );
  }
  const values = fields && positionalValues(resolver, value);
  if (!fields || values?.length !== fields.length) return call('cast', [value, literal(type)]);
  const columns = values.map((term, index): Output => {
    const [name, inner] = fields[index] ?? [anonymousKey(index), ''];
    return { name, term: castEach(resolver, term, inner) };
  });
  return structOf(columns, type.match(/"[^"]*"|`[^`]*`/g) ?? []);
}

/** In `[struct(1 as a), struct(2)]`, the first names the fields of the rest. */
function namedAlike(resolver: Resolver, term: CallTerm): Term {
  if (!term.args.some((arg) => arg.kind === 'call' && (arg.name === 'struct' || arg.name === '#row'))) return term;
  const [leader = -1, ...followers] = carrierOf(term.name, term.args, headOf)?.carried ?? [];
  const first = term.args[leader];
  const names = first && followers.length > 0 ? knownFields(resolver, first) : undefined;
  if (!names?.every((name) => typeof name === 'string')) return term;
  const args = term.args.map((arg, index) => {
    const values = followers.includes(index) ? positionalValues(resolver, arg) : undefined;
    if (values?.length !== names.length) return arg;
    return structOf(values.map((value, i) => ({ name: names[i] ?? anonymousKey(i), term: value })));
  });
  return call(term.name, args);
}

/** A call, with the structs written out in it given the names that it gives their fields. */
export function withFieldNames(resolver: Resolver, name: string, args: readonly Term[]): Term {
  const term: CallTerm = { kind: 'call', name, args };
  if (resolver.dialect.structs.constructors.length === 0) return term;
  const [value, type] = args;
  return name === 'cast' && args.length === 2 && value && type?.kind === 'literal'
    ? castEach(resolver, value, type.text)
    : namedAlike(resolver, term);
}
