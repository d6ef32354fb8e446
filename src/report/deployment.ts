import type { Impact, KeptTable } from '../impact/index.js';
import { columnNames } from './effects.js';
import type { Subject } from './subject.js';
import { code, counted, joined, names, sentence, visible, type Text } from './text.js';

export interface DeploymentView {
  /** What goes wrong on an ordinary run. It is never folded. */
  readonly warning: Text | undefined;
  readonly commands: readonly string[];
  /** Stands in for commands that cannot be shown. */
  readonly instead: Text | undefined;
  readonly notes: readonly { readonly name: Text; readonly text: Text }[];
  readonly omitted: string | undefined;
  readonly leftBehind: Text | undefined;
}

const MAX_TABLES = 20;
/** A command is shown whole or not at all: a shortened one would still run. */
const MAX_COMMAND_BYTES = 6000;

function runFails({ kind, onSchemaChange, added, removed, fails }: KeptTable): boolean {
  if (fails !== undefined) return fails;
  if (kind === 'snapshot') return false;
  if (kind === 'seed' || onSchemaChange === 'fail') return added.length + removed.length > 0;
  return removed.length > 0 && onSchemaChange !== 'append_new_columns' && onSchemaChange !== 'sync_all_columns';
}

const takesNewColumns = ({ kind, onSchemaChange }: KeptTable): boolean =>
  kind === 'snapshot' || onSchemaChange === 'append_new_columns' || onSchemaChange === 'sync_all_columns';

/** What a run without `--full-refresh` does about added and removed columns. */
function columnFates(table: KeptTable): Text[] {
  const { onSchemaChange, added, removed } = table;
  const fate = (columns: readonly string[], one: string, many: string): Text[] =>
    columns.length > 0 ? [[columnNames(columns), ' ', columns.length === 1 ? one : many]] : [];
  if (runFails(table)) {
    const reasons = [...fate(removed, 'is removed', 'are removed'), ...fate(added, 'is added', 'are added')];
    return [reasons.length > 0 ? ['the run fails, as ', joined(reasons, ' and ')] : 'the run fails'];
  }
  const nullBefore = fate(added, 'is added, null for existing rows', 'are added, null for existing rows');
  if (onSchemaChange === 'sync_all_columns') return [...nullBefore, ...fate(removed, 'is dropped', 'are dropped')];
  if (takesNewColumns(table))
    return [...nullBefore, ...fate(removed, 'stays, null for new rows', 'stay, null for new rows')];
  return fate(added, 'never arrives', 'never arrive');
}

const HISTORY: Record<KeptTable['history'], readonly Text[]> = {
  outdated: ['existing rows stay as they were computed before'],
  unknown: ['it is not known whether existing rows match the new definition'],
  current: [],
};

const REFRESH: Record<KeptTable['refresh'], Text> = {
  needed: '',
  'not-needed': '',
  refused: [' It sets ', code('full_refresh: false'), ', so dbt will not rebuild it: lift that, or backfill by hand.'],
  never: ' dbt never rebuilds a snapshot.',
};

function note(table: KeptTable): Text {
  const { kind, onSchemaChange, history, refresh } = table;
  const fates = columnFates(table);
  const setting =
    onSchemaChange !== undefined && fates.length > 0 ? [', ', code(`on_schema_change: ${onSchemaChange}`)] : [];
  const clauses = [...fates, ...HISTORY[history]];
  if (clauses.length === 0)
    clauses.push(kind === 'seed' ? 'its columns keep their old types' : 'existing rows stay valid');
  const opening = refresh === 'needed' ? 'needs a full refresh. Without one, ' : '';
  return ['(', kind, setting, '): ', opening, joined(clauses, '; '), '.', REFRESH[refresh]];
}

function warning(tables: readonly KeptTable[]): Text | undefined {
  const failing = tables.filter(runFails);
  const mixed = tables.filter((table) => !runFails(table) && table.history === 'outdated');
  const unfilled = tables.filter((table) => !runFails(table) && table.history !== 'outdated' && table.added.length > 0);
  const clause = (some: readonly KeptTable[], words: string): Text[] =>
    some.length > 0
      ? [
          [
            names(
              some.map(({ name }) => name),
              2,
            ),
            words,
          ],
        ]
      : [];
  const clauses = [
    ...clause(failing, ' will fail'),
    ...clause(mixed, ' will mix rows computed the old way and the new'),
    ...clause(unfilled.filter(takesNewColumns), ' will not have the new columns filled for existing rows'),
    ...clause(
      unfilled.filter((table) => !takesNewColumns(table)),
      ' will not get the new columns',
    ),
  ];
  return clauses.length > 0 ? sentence(['on an ordinary run, ', joined(clauses, '; '), '.']) : undefined;
}

function noExactSelector({ unselectable = [] }: Impact['deployment']): Text | undefined {
  if (unselectable.length === 0) return undefined;
  return [
    'There is no command, as no dbt selector picks ',
    names(unselectable, 5),
    ' without other nodes. Use only letters, digits and underscores in the name.',
  ];
}

export function deploymentView({ impact }: Subject, inFull = false): DeploymentView | undefined {
  const { commands, tables, leftBehind } = impact.deployment;
  const inexact = noExactSelector(impact.deployment);
  if (commands.length + tables.length + leftBehind.length === 0 && !inexact) return undefined;
  const room = inFull ? tables.length : MAX_TABLES;
  const fits = inFull || Buffer.byteLength(commands.join('\n')) <= MAX_COMMAND_BYTES;
  const showable = fits && commands.every((line) => visible(line) === line);
  const blocked =
    commands.length === 0 && impact.models.some(({ fails }) => fails)
      ? 'There is no command while a model fails to build.'
      : inexact;
  const weight = (table: KeptTable): number => (runFails(table) ? 0 : table.refresh === 'not-needed' ? 2 : 1);
  return {
    warning: warning(tables),
    commands: showable ? commands : [],
    instead: showable
      ? blocked
      : ['The commands cannot be shown here; ', code('callisto impact --format json'), ' has them.'],
    notes: tables
      .toSorted((a, b) => weight(a) - weight(b))
      .slice(0, room)
      .map((table) => ({ name: code(table.name), text: note(table) })),
    omitted: tables.length > room ? `${counted(tables.length - room, 'more table')} not listed.` : undefined,
    leftBehind: leftBehind.length > 0 ? names(leftBehind, 10) : undefined,
  };
}
