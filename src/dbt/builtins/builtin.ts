import type { DialectName } from '../../sql/index.js';

/** A macro that dispatches, so that a project can override it. */
export interface Builtin extends Partial<Readonly<Record<DialectName, string>>> {
  /** `name(parameters)`. Callers pass arguments by name, so the names are dbt's. */
  readonly signature: string;
  /** The body of `default__name`. A key named after a dialect holds the body of its variant. */
  readonly default: string;
}

/** dbt's Databricks adapter inherits these from its Spark adapter, and packages call them by that prefix. */
const PREFIXES: Partial<Record<DialectName, readonly string[]>> = { databricks: ['databricks', 'spark'] };

export function macro(signature: string, body: string): string {
  return `{% macro ${signature} -%}\n${body}\n{%- endmacro %}\n`;
}

/** The public macro, its default, and its variants for one dialect. */
export function builtinSource(builtin: Builtin, dialect: DialectName): string {
  const { signature } = builtin;
  const name = signature.slice(0, signature.indexOf('('));
  const forwarded = signature.slice(name.length).replace(/=(?:"[^"]*"|[^,()]+(?:\([^)]*\))?)/g, '');
  const variant = (prefix: string, body: string | undefined) =>
    body === undefined ? '' : macro(`${prefix}__${signature}`, body);
  return [
    macro(signature, `{{ return(adapter.dispatch('${name}', 'dbt')${forwarded}) }}`),
    variant('default', builtin.default),
    // Redshift's adapter inherits from Postgres's.
    variant('postgres', dialect === 'redshift' ? builtin.postgres : undefined),
    ...(PREFIXES[dialect] ?? [dialect]).map((prefix) =>
      variant(prefix, builtin[dialect] ?? (dialect === 'redshift' ? builtin.postgres : undefined)),
    ),
  ].join('');
}

/** Jinja that picks a body by the value of `subject`. A key may list several values, separated by spaces. */
export function choose(subject: string, cases: Readonly<Record<string, string>>, otherwise: string): string {
  const branches = Object.entries(cases).map(
    ([values, body]) => `if ${subject} in ${JSON.stringify(values.split(' '))} -%} ${body} {%- el`,
  );
  return `{%- ${branches.join('')}se -%} ${otherwise} {%- endif -%}`;
}
