import { UNLISTED } from './difference.js';
import type { KeptTable, ModelEffect } from './impact.js';

const quoted = (columns: readonly string[]): string => columns.map((column) => `\`${column}\``).join(', ');

/**
 * `on_schema_change: fail` stops every ordinary run after a column comes or goes. A full refresh gets past it, so
 * the rest of the effect, and of those after it, stands.
 */
export function withSchemaStop(effect: ModelEffect, tables: readonly KeptTable[]): ModelEffect {
  const table = tables.find(({ id }) => id === effect.id);
  if (table?.onSchemaChange !== 'fail' || table.added.length + table.removed.length === 0) return effect;
  const [added = [], removed = []] = [table.added, table.removed].map((all) => all.filter((name) => name !== UNLISTED));
  const fix =
    table.refresh === 'refused'
      ? 'Alter the table by hand, or lift `full_refresh: false` and deploy it with --full-refresh.'
      : 'Deploy it with --full-refresh, or set on_schema_change to append_new_columns or sync_all_columns.';
  const problem = { ...effect.location, code: 'schema-change', fix };
  const changes = [
    ...(added.length > 0 ? [`gains ${quoted(added)}`] : []),
    ...(removed.length > 0 ? [`loses ${quoted(removed)}`] : []),
  ];
  const message = `It ${changes.join(' and ') || 'may gain columns'}, and \`on_schema_change: fail\` stops an incremental run on that.`;
  return changes.length > 0
    ? { ...effect, fails: true, faults: [{ ...problem, severity: 'fault', message }] }
    : { ...effect, unknown: true, gaps: [...effect.gaps, { ...problem, severity: 'gap', message }] };
}
