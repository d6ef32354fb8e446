/** Which tables a template may read, where it takes their names from the result of a query. */
import { DIALECT, type DialectName, splitName, tokensOf } from '../../sql/index.js';

type Tokens = readonly string[];

const ANY: readonly string[] = ['%'];
const MAX_PATTERNS = 64;
const MAX_DEPTH = 16;

/** The stretches between the `words` that stand outside parentheses and CASE. */
function split(tokens: Tokens, ...words: string[]): Tokens[] {
  const parts: string[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += Number(token === '(' || token === 'case') - Number(token === ')' || token === 'end');
    if (depth === 0 && words.includes(token)) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}

function anyOf(alternatives: readonly (readonly string[])[]): readonly string[] {
  const patterns = [...new Set(alternatives.flat())];
  return patterns.length === 0 || patterns.length > MAX_PATTERNS || patterns.includes('%') ? ANY : patterns;
}

const like = (text: string): string => text.replace(/‹\w+›/g, '%').toLowerCase();

/** The patterns of which `column` must match one. A condition that is not understood allows any value. */
function allowed(condition: Tokens, column: string, depth = 0): readonly string[] {
  const inPart = (part: Tokens): readonly string[] => {
    if (part[0] === '(' && part.at(-1) === ')' && depth < MAX_DEPTH && split(part, ')').length === 2)
      return allowed(part.slice(1, -1), column, depth + 1);
    const [name, operator = '', ...values] = part
      .filter((token, at) => token !== '.' && part[at + 1] !== '.')
      .filter((token) => !['lower', 'upper', '(', ')', ','].includes(token));
    const isPlain = ['like', 'ilike', '=', 'in'].includes(operator) && values.every((it) => /^'[^'\\]*'$/.test(it));
    return name === column && isPlain ? anyOf([values.map((value) => like(value.slice(1, -1)))]) : ANY;
  };
  const inAll = (parts: Tokens) =>
    split(parts, 'and')
      .map(inPart)
      .find((patterns) => patterns !== ANY) ?? ANY;
  return anyOf(split(condition, 'or').map(inAll));
}

interface Select {
  readonly from: string;
  readonly where: Tokens;
}

function selectsIn(sql: string, dialect: DialectName): Select[] {
  const tokens = (tokensOf(sql, dialect) ?? []).map(({ key, start, end }) => key || sql.slice(start, end));
  return split(tokens, 'union').map((select) => {
    const [from = [], where = []] = split(select, 'where');
    return { from: from.join(' '), where: split(where, 'group', 'order', 'qualify', 'limit', ';')[0] ?? [] };
  });
}

/** LIKE patterns for the relations that `name`, which holds a stand-in, may be. `queries` are those that the template ran. */
export function patternsOf(name: string, queries: readonly string[], dialect: DialectName): string[] {
  const written = splitName(name, dialect).map(({ text }) => like(text));
  const [database = '%', schema = '%', table = '%'] = ['%', '%', ...written].slice(-3);
  const selects = queries.flatMap((sql) => selectsIn(sql, dialect));
  const searches = selects.filter(({ from }) => /\W(?:tables|views|columns)\b/i.test(from));
  if (searches.length === 0) return [`${database}.${schema}.${table}`];

  // Where each schema has a catalog of its own, an earlier query may have found the schemas.
  const found = selects
    .filter(({ from }) => /\Wschemata\b/i.test(from))
    .map(({ where }) => allowed(where, 'schema_name'));
  const schemasOf = ({ from, where }: Select): readonly string[] => {
    const inSchema = DIALECT[dialect].adapter.informationSchemaIn === 'schema';
    const home = inSchema ? /([\w‹›]+)[ .`]+information_schema\b/i.exec(from)?.[1] : undefined;
    if (home === undefined || home === 'from' || /\bregion ?-/i.test(from)) return allowed(where, 'table_schema');
    return like(home) === '%' ? anyOf(found) : [like(home)];
  };
  return searches.flatMap((search) => {
    const tables = table === '%' ? allowed(search.where, 'table_name') : [table];
    const schemas = schema === '%' ? schemasOf(search) : [schema];
    return schemas.flatMap((each) => tables.map((other) => `${database}.${each}.${other}`));
  });
}
