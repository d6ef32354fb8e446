import type { NamePart, Token } from '../../sql/index.js';

export function nameAt(tokens: readonly Token[], start: number): { parts: NamePart[]; end: number } {
  const parts: NamePart[] = [];
  for (let at = start; ; at += 2) {
    // `db..orders` is in the schema PUBLIC.
    if (parts.length > 0 && tokens[at]?.key === '.') {
      parts.push({ text: '', quoted: false });
      at++;
    }
    const token = tokens[at];
    if (token?.kind !== 'word' && token?.kind !== 'quoted') return { parts: [], end: at };
    parts.push({ text: token.text, quoted: token.kind === 'quoted' });
    if (tokens[at + 1]?.key !== '.') return { parts, end: at + 1 };
  }
}

/** Every name that stands where a table may. It needs no parse, so text that was cut short will do. */
export function tablesNamed(tokens: readonly Token[]): NamePart[][] {
  const ctes = new Set(
    tokens
      .filter((_, at) => tokens[at + 1]?.key === 'as' && tokens[at + 2]?.key === '(')
      .map(({ text }) => text.toLowerCase()),
  );
  const inFrom = [false];
  return tokens.flatMap(({ key }, at) => {
    if (key === '(') inFrom.push(false);
    else if (key === ')') inFrom.pop();
    else if (/^(from|select|where|group|order|qualify|set)$/.test(key)) inFrom[inFrom.length - 1] = key === 'from';
    const isExtract = tokens[at - 3]?.key === 'extract' || tokens[at - 1]?.key === 'distinct';
    const leads = (key === 'from' && !isExtract) || key === 'join' || key === 'using' || (key === ',' && inFrom.at(-1));
    if (!leads) return [];
    const { parts, end } = nameAt(tokens, at + 1);
    const only = parts.length === 1 ? parts[0]?.text.toLowerCase() : undefined;
    const isTable =
      parts.length > 0 && tokens[end]?.key !== '(' && only !== 'lateral' && only !== 'values' && !ctes.has(only ?? '');
    return isTable ? [parts] : [];
  });
}
