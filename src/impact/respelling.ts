/** Two spellings of a name that are one name only under the dialect or target that is assumed. */
import { type Asset, isGuessed, type Problem, queriesOf, STATE_TARGET, tableName } from '../estate/index.js';
import { type DialectName, tokensOf } from '../sql/index.js';

type Tokens = NonNullable<ReturnType<typeof tokensOf>>;

const tokensIn = (asset: Asset, dialect: DialectName): Tokens =>
  queriesOf(asset).flatMap(({ sql }) => tokensOf(sql, dialect) ?? []);

/** A name that is in quotes only among `some`, and bare among the `others`. */
function quotedOnlyIn(some: Tokens, others: Tokens): string | undefined {
  const quoted = new Set(others.filter(({ kind }) => kind === 'quoted').map(({ text }) => text));
  const bare = new Set(others.filter(({ kind }) => kind === 'word').map(({ key }) => key));
  return some.find(({ kind, text }) => kind === 'quoted' && !quoted.has(text) && bare.has(text.toLowerCase()))?.text;
}

/** Whether quotes change a name depends on the warehouse: `"FEE"` is `fee` in Snowflake, and not in Postgres. */
export function withRequotingDoubted(
  problems: Problem[],
  before: Asset,
  after: Asset,
  dialect: DialectName,
): Problem[] {
  if (!after.assumed?.dialect || before.codeDigest === after.codeDigest) return problems;
  const [was, is] = [tokensIn(before, dialect), tokensIn(after, dialect)];
  const name = quotedOnlyIn(was, is) ?? quotedOnlyIn(is, was);
  if (name === undefined) return problems;
  const message = `Whether the quotes make \`${name}\` another name depends on the dialect, and ${dialect} is only assumed.`;
  const fix = 'Set `dialect` in .callisto.yml.';
  const others = problems.filter((problem) => !problem.message.toLowerCase().includes(`\`${name.toLowerCase()}\``));
  return [{ ...after.location, severity: 'gap', code: 'assumed-dialect', message, fix }, ...others];
}

/** The most parts with which the table is written. */
function partsWritten(tokens: Tokens, table: string): number {
  let most = 0;
  tokens.forEach(({ text }, index) => {
    if (text.toLowerCase() !== table) return;
    let parts = 1;
    while (tokens[index + 1 - 2 * parts]?.key === '.') parts++;
    most = Math.max(most, parts);
  });
  return most;
}

/** `raw.orders` is `analytics.raw.orders` only if the target's database is `analytics`. */
export function requalifyingGaps(before: Asset, after: Asset, dialect: DialectName): Problem[] {
  const tables = after.namedTables.filter((id) => id.startsWith('table.') && before.namedTables.includes(id));
  if (!isGuessed(after.assumed) || before.codeDigest === after.codeDigest || tables.length === 0) return [];
  const sides = [tokensIn(before, dialect), tokensIn(after, dialect)];
  return tables.map(tableName).flatMap((table): Problem[] => {
    const [fewer = 0, more = 0] = sides.map((tokens) => partsWritten(tokens, table)).sort();
    const addsDatabase = fewer < 3 && more >= 3 && after.assumed?.database;
    const addsSchema = fewer === 1 && more > 1 && after.assumed?.schema !== undefined;
    if (!addsDatabase && !addsSchema) return [];
    const message = `It names \`${table}\` in another way, which is the same table only if the assumed target is right.`;
    return [{ ...after.location, severity: 'gap', code: 'assumed-relation', message, fix: STATE_TARGET }];
  });
}
