import type { DialectName } from '../../sql/index.js';
import { AGGREGATES } from './aggregates.js';
import { builtinSource } from './builtin.js';
import { DATE_DIFFERENCE } from './date-difference.js';
import { DATE_HELPERS, DATES } from './dates.js';
import { NAMING, NAMING_HELPERS } from './naming.js';
import { RELATION_HELPERS, RELATIONS } from './relations.js';
import { SERIES } from './series.js';
import { STRING_HELPERS, STRINGS } from './strings.js';
import { TESTS } from './tests.js';
import { TYPES } from './types.js';

const BUILTINS = [
  ...TYPES,
  ...STRINGS,
  ...DATES,
  DATE_DIFFERENCE,
  ...AGGREGATES,
  ...SERIES,
  ...NAMING,
  ...RELATIONS,
  ...TESTS,
];
const HELPERS = [...STRING_HELPERS, ...DATE_HELPERS, ...NAMING_HELPERS, ...RELATION_HELPERS];

/** Jinja source for the macros that dbt and its adapter give every project, in the `dbt` namespace. */
export function builtinMacros(dialect: DialectName): string {
  return [...BUILTINS.map((builtin) => builtinSource(builtin, dialect)), ...HELPERS].join('');
}
