/** The parser takes every dialect's spellings and gives them one meaning, though a warehouse takes only its own. */
import { type Asset, lineAt, type Problem, queriesOf } from '../estate/index.js';
import { DIALECT, type DialectName, tokensOf } from '../sql/index.js';

/** Each foreign spelling in its SQL, with a line that has it. */
function foreignIn(asset: Asset | undefined, dialect: DialectName): Map<string, number> {
  const found = new Map<string, number>();
  for (const { sql, lines } of asset ? queriesOf(asset) : []) {
    const tokens = tokensOf(sql, dialect) ?? [];
    for (const spelling of DIALECT[dialect].grammar.foreign) {
      const keys = spelling.split(' ');
      const first = tokens.find((_, at) => keys.every((key, ahead) => tokens[at + ahead]?.key === key));
      if (first) found.set(spelling, lineAt(lines, first.start));
    }
  }
  return found;
}

/** Only a doubt, as a newer release or a function of the team's own may add what the warehouse lacked. */
export function doubtfulSyntax(before: Asset | undefined, after: Asset, dialect: DialectName): Problem[] {
  if (before?.codeDigest === after.codeDigest || DIALECT[dialect].grammar.foreign.length === 0) return [];
  const found = [...foreignIn(after, dialect)];
  const earlier = foreignIn(found.length > 0 ? before : undefined, dialect);
  return found
    .filter(([spelling]) => !earlier.has(spelling))
    .map(([spelling, line]) => ({
      file: after.location.file,
      line,
      severity: 'gap',
      code: 'unsupported-sql',
      message: `It now has \`${spelling.replace(/(?<=\w) \($/, '(…)')}\`, which is not known to be valid in \`${dialect}\`.`,
      fix: 'Check that the warehouse accepts it.',
    }));
}
