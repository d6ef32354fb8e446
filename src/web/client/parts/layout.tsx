import { type ReactNode, useId, useState } from 'react';
import { figure } from '../../../report/text.js';

interface PageHeadProps {
  readonly title: string;
  readonly lead?: ReactNode;
  readonly children?: ReactNode;
}

export function PageHead({ title, lead, children }: PageHeadProps) {
  return (
    <header className="page-head">
      <title>{`${title} · Callisto`}</title>
      <div>
        <h1>{title}</h1>
        {lead && <div className="lead">{lead}</div>}
      </div>
      {children && <div className="row">{children}</div>}
    </header>
  );
}

interface SectionProps {
  readonly title: string;
  readonly count?: number;
  readonly aside?: ReactNode;
  readonly children: ReactNode;
}

export function Section({ title, count, aside, children }: SectionProps) {
  const id = useId();
  return (
    <section className="card section" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {count !== undefined && <span className="count">{figure(count)}</span>}
        {aside && <div className="aside">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

export function Stat({ title, value, children }: { title: string; value: ReactNode; children?: ReactNode }) {
  return (
    <div className="card stat">
      <dt>{title}</dt>
      <dd className="stat-value">{value}</dd>
      {children && <dd className="stat-note">{children}</dd>}
    </div>
  );
}

interface TableProps {
  /** A title that starts with `>` is of figures, which are aligned to the right. */
  readonly columns: readonly string[];
  readonly children: ReactNode;
}

export function Table({ columns, children }: TableProps) {
  return (
    <div className="table">
      <table>
        <thead>
          <tr>
            {columns.map((title) => (
              <th key={title} scope="col" className={title.startsWith('>') ? 'figure' : undefined}>
                {title.replace(/^>/, '')}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

interface FirstFewProps<Item> {
  readonly items: readonly Item[];
  readonly limit: number;
  readonly children: (shown: readonly Item[]) => ReactNode;
}

const MOST_AT_ONCE = 200;

/** A long list's beginning, and a button for more. */
export function FirstFew<Item>({ items, limit, children }: FirstFewProps<Item>) {
  const [shown, setShown] = useState(limit);
  const rest = items.length - shown;
  return (
    <>
      {children(items.slice(0, shown))}
      {rest > 0 && (
        <button className="more" onClick={() => setShown(shown + MOST_AT_ONCE)}>
          {rest > MOST_AT_ONCE ? `Show ${MOST_AT_ONCE} more of ${figure(rest)}` : `Show ${rest} more`}
        </button>
      )}
    </>
  );
}

interface ChoiceProps<Value> {
  readonly label: string;
  readonly look?: 'segments' | 'tabs';
  readonly value: Value;
  readonly options: readonly (readonly [value: Value, title: string])[];
  readonly onChange: (value: Value) => void;
}

/** Radio buttons, which the arrow keys move among. */
export function Choice<Value extends string>({
  label,
  look = 'segments',
  value,
  options,
  onChange,
}: ChoiceProps<Value>) {
  const name = useId();
  return (
    <div className={`choice ${look}`} role="radiogroup" aria-label={label}>
      {options.map(([option, title]) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {title}
        </label>
      ))}
    </div>
  );
}
