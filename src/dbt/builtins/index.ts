import { DIALECT, type DialectName } from '../../sql/index.js';
import { type Builtin, macro } from './builtin.js';
import { CROSS_DATABASE, CROSS_DATABASE_HELPERS } from './cross-database.js';
import { NAMING, NAMING_HELPERS } from './naming.js';
import { RELATION_HELPERS, RELATIONS } from './relations.js';
import { TESTS } from './tests.js';

const BUILTINS = [...CROSS_DATABASE, ...NAMING, ...RELATIONS, ...TESTS];
const HELPERS = [...CROSS_DATABASE_HELPERS, ...NAMING_HELPERS, ...RELATION_HELPERS];

/** The public macro, its default, and its variants for one dialect. Packages also call a parent adapter's by name. */
function sourceOf({ signature, default: body }: Builtin, dialect: DialectName): string {
  const { macros, parent } = DIALECT[dialect].adapter;
  const name = signature.slice(0, signature.indexOf('('));
  const forwarded = signature.slice(name.length).replace(/=(?:"[^"]*"|[^,()]+(?:\([^)]*\))?)/g, '');
  const variant = (prefix: string, text: string | undefined) =>
    text === undefined ? '' : macro(`${prefix}__${signature}`, text);
  return [
    macro(signature, `{{ return(adapter.dispatch('${name}', 'dbt')${forwarded}) }}`),
    variant('default', body),
    parent ? variant(parent.name, parent.macros[name]) : '',
    variant(dialect, macros[name] ?? parent?.macros[name]),
  ].join('');
}

/** Jinja source for the macros that dbt and its adapter give every project, in the `dbt` namespace. */
export function builtinMacros(dialect: DialectName): string {
  return [...BUILTINS.map((builtin) => sourceOf(builtin, dialect)), ...HELPERS].join('');
}
