import { Highlight, type PrismTheme, type Token } from 'prism-react-renderer';
import type { ReactNode } from 'react';
import type { Edit } from '../../../impact/index.js';
import { changedWords, type Range } from './changed-words.js';
import { seen } from './words.js';

/** The stylesheet colours the tokens, so that they follow the theme. */
const UNSTYLED: PrismTheme = { plain: {}, styles: [] };
/** Generated SQL can be longer than is quick to colour. */
const MOST_COLOURED = 60_000;

/** Cuts a line's tokens where its changed words begin and end. */
function Tokens({ tokens, changed }: { readonly tokens: readonly Token[]; readonly changed: readonly Range[] }) {
  const pieces: ReactNode[] = [];
  let start = 0;
  for (const { types, content } of tokens) {
    const end = start + content.length;
    const cuts = [start, ...changed.flat().filter((offset) => offset > start && offset < end)];
    for (const [index, from] of cuts.entries()) {
      const Tag = changed.some(([low, high]) => low <= from && from < high) ? 'mark' : 'span';
      const text = content.slice(from - start, (cuts[index + 1] ?? end) - start);
      pieces.push(
        <Tag key={pieces.length} className={`sql-${types.at(-1)}`}>
          {text}
        </Tag>,
      );
    }
    start = end;
  }
  return pieces;
}

/** Without a `sign`, its lines are numbered. */
function Coloured({ code, sign, changed = [] }: { code: string; sign?: string; changed?: readonly Range[] }) {
  return (
    <Highlight code={code} language={code.length > MOST_COLOURED ? 'text' : 'sql'} theme={UNSTYLED}>
      {({ tokens }) =>
        tokens.map((line, index) => (
          <span key={index} className="line" data-mark={sign ?? index + 1}>
            <Tokens tokens={line} changed={changed} />
          </span>
        ))
      }
    </Highlight>
  );
}

export function Sql({ code, label }: { readonly code: string; readonly label: string }) {
  return (
    <pre className="code" tabIndex={0} role="group" aria-label={label}>
      <Coloured code={seen(code)} />
    </pre>
  );
}

/** Each line starts with `+`, `-`, a space, or `@@` between hunks. */
export function Diff({ lines: given }: { readonly lines: readonly string[] }) {
  const lines = given.map((line) => seen(line).trimEnd());
  const changed = changedWords(lines);
  return (
    <pre className="code diff" role="group" aria-label="Diff">
      {lines.map((line, index) => {
        if (line.startsWith('@@')) return index > 0 && <span key={index} className="line gap" data-mark="⋯" />;
        return <Coloured key={index} code={line.slice(1)} sign={line.charAt(0)} changed={changed[index]} />;
      })}
    </pre>
  );
}

export function EditDiff({ edit: { before, after } }: { readonly edit: Pick<Edit, 'before' | 'after'> }) {
  const signed = (sign: string, sql: string | undefined) => sql?.split('\n').map((line) => sign + line) ?? [];
  const lines = [...signed('-', before?.sql), ...signed('+', after?.sql)];
  return lines.length > 0 && <Diff lines={lines} />;
}
