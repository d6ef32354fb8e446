/** What a change does through hooks, beyond the table that they belong to. That part is in stored-meaning.ts. */
import {
  type Asset,
  type Hooks,
  keepsRows,
  type Location,
  missingFrom,
  type Problem,
  type Statement,
} from '../estate/index.js';
import type { DialectName } from '../sql/index.js';
import { ACCESS_LOST } from './access.js';
import { type Edit, editOf } from './edit.js';
import type { Revision } from './revision.js';
import { bothValues } from './settings.js';
import { isWrite, writtenBy, type Written } from './statements.js';
import { ELSEWHERE, UNTAKEN, variableChange } from './untaken.js';

export const NO_HOOKS: Hooks = { templates: [], statements: [], variables: [] };

/** Hooks on both sides of a change. `id` is that of their own table, where they have one. */
export interface HookPair {
  readonly before: Hooks;
  readonly after: Hooks;
  readonly location: Location;
  /** Begins a sentence: "A hook", "The on-run-end of shop". */
  readonly subject: string;
  readonly id?: string;
  /** Whether that table is there when the hooks before its query run, and keeps what they do. */
  readonly keepsRows?: boolean;
}

export function hookPair(before: Asset | undefined, after: Asset): HookPair {
  const [was = NO_HOOKS, is = NO_HOOKS] = [before?.hooks, after.hooks];
  return {
    before: was,
    after: is,
    location: after.location,
    subject: 'A hook',
    id: after.id,
    keepsRows: keepsRows(after),
  };
}

const textOf = ({ when, text }: Statement): string => `${when} ${text}`;
const foldedText = ({ text }: Statement): string => text.toLowerCase();

export function hookEdits({ before, after }: HookPair): Edit[] {
  const [was, is] = [before, after].map(({ statements, unrendered }) =>
    [statements.map(textOf), unrendered?.digest].join('\n'),
  );
  return was === is ? [] : [editOf({ kind: 'hooks' })];
}

/** Whether we cannot say what the statement does. */
function isOpaque(statement: Statement, pair: HookPair): boolean {
  const { action, target, when } = statement;
  if (isWrite(statement)) return when === 'before' && target === pair.id && !pair.keepsRows;
  return action === 'unknown' || action === 'query' || action === 'alter';
}

const gap = ({ location }: HookPair, message: string): Problem[] => [
  { ...location, severity: 'gap', code: 'hook-changed', message },
];

/** The edits whose effect we cannot follow. */
export function editedHookGaps(pair: HookPair): Problem[] {
  const { before, after, subject } = pair;
  const [was = [], is = []] = [before, after].map(({ statements }) =>
    statements.filter((each) => isOpaque(each, pair)),
  );
  const at = [...was, ...is].findIndex(
    (_, index) => (was[index] && textOf(was[index])) !== (is[index] && textOf(is[index])),
  );
  if (at >= 0) {
    const [gone, come] = [missingFrom(was, is, textOf)[0], missingFrom(is, was, textOf)[0]];
    const change = (gone ?? come) ? bothValues(gone?.text, come?.text) : 'their order';
    return gap(pair, `${subject} runs statements that Callisto does not follow, and they changed: ${change}`);
  }
  const unrendered = after.unrendered ?? before.unrendered;
  const isEdited =
    String(before.templates) !== String(after.templates) || before.unrendered?.digest !== after.unrendered?.digest;
  return unrendered && isEdited
    ? gap(
        pair,
        `${subject} changed, or something that it reads, and could not be rendered in full. ${unrendered.reason}`,
      )
    : [];
}

export function varyingHookGaps({ before, after, subject, location }: HookPair): Problem[] {
  const change = variableChange(before.variables, after.variables);
  return change
    ? [{ ...location, ...UNTAKEN, message: `${subject} ${change}, so it may do something else ${ELSEWHERE}.` }]
    : [];
}

export function hookAccessGaps({ before, after, subject, location }: HookPair): Problem[] {
  const onlyIn = (action: Statement['action'], some: Hooks, others: Hooks): boolean =>
    missingFrom(some.statements, others.statements, foldedText).some((statement) => statement.action === action);
  if (!onlyIn('grant', before, after) && !onlyIn('revoke', after, before)) return [];
  return [
    {
      ...location,
      ...ACCESS_LOST,
      message: `${subject} stops granting something, or revokes it, so a reader may lose access.`,
    },
  ];
}

/** These take a row that is shorter than the table, and can write through a simple view. */
const LENIENT: readonly DialectName[] = ['postgres', 'redshift'];

/** An insert with no column list that worked on the base shows how many columns its target has. */
export function unbalancedInserts(pair: HookPair, dialect: DialectName): Problem[] {
  const { before, after, subject, location, id } = pair;
  return after.statements.flatMap(({ action, target, columns, width, text }): Problem[] => {
    if (action !== 'insert' || columns || target === id) return [];
    const earlier = before.statements.find((each) => each.action === action && each.target === target && !each.columns);
    if (!earlier || earlier.width === width || (earlier.width === undefined && earlier.text !== text)) return [];
    const isRemade = after.statements.some(
      (each) => each.target === target && /^(create or replace|create table (?!if)|drop|alter)/i.test(each.text),
    );
    const isCertain = width !== undefined && earlier.width !== undefined && !isRemade && !LENIENT.includes(dialect);
    return [
      {
        ...location,
        severity: isCertain ? 'fault' : 'gap',
        code: 'unbalanced-insert',
        message: `${subject} inserts by position into \`${targetName(target)}\`, which took ${earlier.width ?? 'other'} columns and would get ${width ?? 'others'}.`,
        fix: 'Name the columns in the hook, or alter that table first.',
      },
    ];
  });
}

export function writesToView({ id, build, hooks, location }: Asset, dialect: DialectName): Problem[] {
  if (build?.materialized !== 'view') return [];
  return (hooks?.statements ?? [])
    .filter(
      ({ when, target, text }) =>
        when === 'after' && target === id && !/^(alter view|drop view|create or replace view)/i.test(text),
    )
    .map(({ action, text }) => ({
      ...location,
      severity:
        ['insert', 'update', 'delete', 'merge'].includes(action) && !LENIENT.includes(dialect) ? 'fault' : 'gap',
      code: 'hook-on-view',
      message: `It is a view, and a hook treats it as a table: ${text.slice(0, 80)}`,
      fix: 'Make it a table, or remove the hook.',
    }));
}

/** An asset's id, or the place of an export. */
export const targetName = (target = ''): string => target.replace(/^(table|(source|model|seed|snapshot)\.\w+)\./, '');

function fingerprints(revision: Revision, statements: readonly Statement[], id: string | undefined): Written[] {
  // What it does to a table depends on that table, but nothing that this change did to it through other hooks.
  return statements.map((statement) =>
    writtenBy(revision.context(statement.target === id ? undefined : statement.target), statement),
  );
}

/** The other tables and files to which the hooks may now write something else. */
export function changedWrites(pair: HookPair, base: Revision, head: Revision): string[] {
  const { before, after, id } = pair;
  const isOutward = (statement: Statement) => isWrite(statement) && statement.target !== id;
  const targets = new Set(
    [...before.statements, ...after.statements].filter(isOutward).map(({ target = '' }) => target),
  );
  return [...targets].filter((target) => {
    const sideOf = ({ statements }: Hooks, revision: Revision) => {
      const own = statements.filter((statement) => isOutward(statement) && statement.target === target);
      // A write to its own table decides what the statements after it read.
      const places = own.map((statement) => {
        const earlier = statements.slice(0, statements.indexOf(statement));
        return `${statement.when} ${earlier.filter((each) => isWrite(each) && each.target === id).length}`;
      });
      return { own, places: String(places), written: fingerprints(revision, own, id) };
    };
    const [was, is] = [sideOf(before, base), sideOf(after, head)];
    return (
      was.places !== is.places ||
      was.written.some(({ rows, values }, index) => {
        const now = is.written[index];
        // A file or a table that is made anew may gain columns.
        const kept =
          is.own[index]?.action === 'insert' ? now?.values : now?.values.filter((value) => values.includes(value));
        return rows !== now?.rows || String(values) !== String(kept);
      })
    );
  });
}

/** A statement that we cannot follow, and that is untouched, may still act on something that changed. */
export function reachedHookGaps(pair: HookPair, base: Revision, head: Revision): Problem[] {
  const { before, after, subject, id } = pair;
  const reached = after.statements.find((statement) => {
    const earlier = isOpaque(statement, pair) && before.statements.find(({ text }) => text === statement.text);
    if (!earlier) return false;
    return JSON.stringify(fingerprints(base, [earlier], id)) !== JSON.stringify(fingerprints(head, [statement], id));
  });
  return reached
    ? gap(
        pair,
        `${subject} runs a statement that Callisto does not follow on data that changes: ${reached.text.slice(0, 80)}`,
      )
    : [];
}

/** What the hooks of a new model may do to what is already there. One that other models have too is no news. */
export function newHookEffects(asset: Asset, base: Revision): { readonly writes: string[]; readonly gaps: Problem[] } {
  const pair = hookPair(undefined, asset);
  const { templates, statements } = pair.after;
  const outward = statements.filter((statement) => isWrite(statement) && statement.target !== asset.id);
  const isFamiliar = templates.length > 0 && templates.every((template) => base.hookTemplates.has(template));
  const writes = outward
    .filter(
      ({ action, target = '' }) =>
        base.assets.has(target) || (!isFamiliar && ['update', 'delete', 'merge'].includes(action)),
    )
    .map(({ target = '' }) => target);
  const unknown = isFamiliar ? undefined : statements.find(({ action }) => action === 'unknown' || action === 'query');
  const gaps = unknown
    ? gap(pair, `A hook runs a statement that Callisto does not follow: ${unknown.text.slice(0, 80)}`)
    : [];
  return { writes: [...new Set(writes)], gaps };
}
