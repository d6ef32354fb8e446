import type { DialectName } from './analysis.js';

/** The rules in which warehouses differ. Grammar that only one has is accepted for all, unless it clashes. */
export interface Dialect {
  readonly name: DialectName;
  /** What an unquoted name is stored as. */
  readonly folds: 'upper' | 'lower';
  readonly quotesKeepCase: boolean;
  /** Where it is a backtick, `"…"` is a string. */
  readonly quote: '"' | '`';
  readonly backslashEscapes: boolean;
  readonly extraLineComment?: '//' | '#';
  readonly nestedComments: boolean;
  /** `payload:customer.id` */
  readonly colonPaths: boolean;
  /** `address.city`, where `address` is a column */
  readonly dottedFields: boolean;
  /** `select a + 1 as b, b * 2 … where b > 0` */
  readonly lateralAliases: boolean;
  /** `dateadd(day, 1, x)` */
  readonly bareDateParts: 'first' | 'last' | 'none';
  /** Whether a mistake in a CTE that nothing reads stops the query. */
  readonly checksUnusedCtes: boolean;
}

const POSTGRES: Dialect = {
  name: 'postgres',
  folds: 'lower',
  quotesKeepCase: true,
  quote: '"',
  backslashEscapes: false,
  nestedComments: true,
  colonPaths: false,
  dottedFields: false,
  lateralAliases: false,
  bareDateParts: 'none',
  checksUnusedCtes: true,
};

const BACKTICKED = { quote: '`', quotesKeepCase: false, backslashEscapes: true, dottedFields: true } as const;

export const DIALECT: Readonly<Record<DialectName, Dialect>> = {
  snowflake: {
    ...POSTGRES,
    name: 'snowflake',
    folds: 'upper',
    backslashEscapes: true,
    extraLineComment: '//',
    nestedComments: false,
    colonPaths: true,
    lateralAliases: true,
    bareDateParts: 'first',
    checksUnusedCtes: false,
  },
  bigquery: {
    ...POSTGRES,
    ...BACKTICKED,
    name: 'bigquery',
    extraLineComment: '#',
    nestedComments: false,
    bareDateParts: 'last',
  },
  databricks: {
    ...POSTGRES,
    ...BACKTICKED,
    name: 'databricks',
    colonPaths: true,
    lateralAliases: true,
    bareDateParts: 'first',
  },
  postgres: POSTGRES,
  redshift: {
    ...POSTGRES,
    name: 'redshift',
    quotesKeepCase: false,
    backslashEscapes: true,
    dottedFields: true,
    lateralAliases: true,
    bareDateParts: 'first',
  },
  duckdb: {
    ...POSTGRES,
    name: 'duckdb',
    quotesKeepCase: false,
    dottedFields: true,
    lateralAliases: true,
    checksUnusedCtes: false,
  },
};

/** A set of words from one space-separated text, which keeps long vocabularies readable. */
export const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));
