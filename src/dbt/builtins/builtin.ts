/** A macro that dispatches, so that an adapter or a project can override it. */
export interface Builtin {
  /** `name(parameters)`. Callers pass arguments by name, so the names are dbt's. */
  readonly signature: string;
  /** The body of `default__name`. */
  readonly default: string;
}

export function macro(signature: string, body: string): string {
  return `{% macro ${signature} -%}\n${body}\n{%- endmacro %}\n`;
}
