/**
 * `where day > '{{ run_query("select max(day) …").columns[0][0] }}'` has the same shape whatever the answer, so
 * the query can stand in for its result, as a subquery. Any other use of a result needs the data.
 */
import { normaliseSql, stringLiterals } from '../../sql/index.js';
import type { FetchedPart, Host } from '../context/host.js';
import { needsData } from '../context/queries.js';

interface Output {
  readonly text: string;
  readonly sourceMap: readonly number[];
}

const quoted = (text: string): string => `'${text.replace(/[^\w.()-]/g, '_')}'`;
const asSubquery = ({ sql, path }: FetchedPart): string =>
  `fetched((${sql.trim().replace(/;$/, '')}\n), ${quoted(path.join('.'))})`;

function inline(host: Host, { text, sourceMap }: Output, parts: readonly FetchedPart[]): Output | undefined {
  const tokens = parts.map(({ token }) => token ?? '');
  const isQuery = ({ sql }: FetchedPart): boolean => /^(?:select|with) [^;]*;?$/.test(normaliseSql(sql, host.dialect));
  if (!parts.every(isQuery) || !tokens.every((token) => token !== '' && text.includes(token))) return undefined;

  const map = [...sourceMap];
  let sql = text;
  for (const { start, end } of stringLiterals(text, host.dialect).reverse()) {
    const literal = text.slice(start, end);
    const held = parts.filter(({ token = '' }) => literal.includes(token));
    if (held.length === 0) continue;
    const joined = held.reduce(
      (all, part) => all.replaceAll(part.token ?? '', () => `' || ${asSubquery(part)} || '`),
      literal,
    );
    const replacement = `(${joined})`;
    sql = sql.slice(0, start) + replacement + sql.slice(end);
    for (let at = 0; at < map.length; at += 2) {
      const offset = map[at] ?? 0;
      if (offset > start) map[at] = Math.max(offset, end) + replacement.length - literal.length;
    }
  }
  return tokens.some((token) => sql.includes(token)) ? undefined : { text: sql, sourceMap: map };
}

export function withQueriesInlined(host: Host, output: Output | undefined): Output | undefined {
  const parts = host.findings.fetched.filter(({ token }) => token !== '');
  const [first] = parts;
  if (!first) return output;
  const inlined = output && !host.findings.guessed ? inline(host, output, parts) : undefined;
  if (!inlined) needsData(host, first.asker);
  return inlined ?? output;
}
