import { Highlight, type PrismTheme } from 'prism-react-renderer';
import type { Edit } from '../../../impact/index.js';
import { seen } from './words.js';

/** The stylesheet colours the tokens, so that they follow the theme. */
const UNSTYLED: PrismTheme = { plain: {}, styles: [] };
/** Generated SQL can be longer than is quick to colour. */
const MOST_COLOURED = 60_000;

function Coloured({ code, marks }: { readonly code: string; readonly marks: (line: number) => string }) {
  return (
    <Highlight code={seen(code)} language={code.length > MOST_COLOURED ? 'text' : 'sql'} theme={UNSTYLED}>
      {({ tokens }) =>
        tokens.map((line, number) => (
          <span key={number} className="line" data-mark={marks(number)}>
            {line.map(({ types, content }, index) => (
              <span key={index} className={`sql-${types.at(-1)}`}>
                {content}
              </span>
            ))}
          </span>
        ))
      }
    </Highlight>
  );
}

export function Sql({ code, label }: { readonly code: string; readonly label: string }) {
  return (
    <pre className="code" tabIndex={0} role="group" aria-label={label}>
      <Coloured code={code} marks={(line) => String(line + 1)} />
    </pre>
  );
}

/** Each line starts with `+`, `-`, a space, or `@@` between hunks. */
export function Diff({ lines }: { readonly lines: readonly string[] }) {
  return (
    <pre className="code diff" tabIndex={0} role="group" aria-label="Diff">
      {lines.map((line, index) => {
        if (line.startsWith('@@')) return index > 0 && <span key={index} className="line gap" data-mark="⋯" />;
        return <Coloured key={index} code={line.slice(1)} marks={() => line.charAt(0)} />;
      })}
    </pre>
  );
}

export function EditDiff({ edit: { before, after } }: { readonly edit: Pick<Edit, 'before' | 'after'> }) {
  const signed = (sign: string, sql: string | undefined) => sql?.split('\n').map((line) => sign + line) ?? [];
  const lines = [...signed('-', before?.sql), ...signed('+', after?.sql)];
  return lines.length > 0 && <Diff lines={lines} />;
}
