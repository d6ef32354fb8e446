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
import { ACCESS_LOST } from './access.js';
import { type Edit, editOf } from './edit.js';
import type { Revision } from './revision.js';
import { bothValues } from './settings.js';
import { isInsert, isWrite, matchesRows, quotedSql, valuesNamedIn, writtenBy, type Written } from './statements.js';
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
    const change = (gone ?? come) ? `\`${bothValues(gone?.text, come?.text).replaceAll('`', '')}\`` : 'their order';
    return gap(pair, `${subject} runs statements that Callisto does not follow, and they changed: ${change}`);
  }
  const isMoved = (template: string) =>
    before.templates.includes(template) &&
    !before.outsideTransaction?.includes(template) !== !after.outsideTransaction?.includes(template);
  if (after.templates.some(isMoved))
    return gap(pair, `${subject} moves into or out of dbt's transaction, and not every statement can run in both.`);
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

function fingerprints(revision: Revision, statements: readonly Statement[], id: string | undefined): Written[] {
  // What it does to a table depends on that table, but nothing that this change did to it through other hooks.
  return statements.map((statement) =>
    writtenBy(
      revision.context(id ?? statement.target, statement.target === id ? undefined : statement.target),
      statement,
    ),
  );
}

/** Of the values that it now writes, those that must be as they were. A table or a file made anew may gain columns. */
function comparable(statement: Statement, now: readonly string[], was: readonly string[]): readonly string[] {
  if (isInsert(statement)) return now;
  return statement.positional ? now.slice(0, was.length) : now.filter((value) => was.includes(value));
}

/** Whether the columns by which it picks a model's rows hold something else, in rows that are otherwise the same. */
function picksOtherRows(statement: Statement, base: Revision, head: Revision): boolean {
  const { target = '', text } = statement;
  if (!matchesRows(statement) || !base.assets.has(target) || !head.assets.has(target)) return false;
  const [was, is] = [base, head].map((revision) => {
    const meaning = revision.meaning(target);
    return { rows: revision.symbols.rows(meaning.rows), named: valuesNamedIn(revision.context(target), meaning, text) };
  });
  return was?.rows === is?.rows && String(was?.named) !== String(is?.named);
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
    // Only what is built before the hook has been compared by now.
    const isBuiltFirst = id === undefined || head.assets.get(id)?.parents.includes(target) === true;
    return (
      was.places !== is.places ||
      (isBuiltFirst && is.own.some((statement) => picksOtherRows(statement, base, head))) ||
      was.written.some(({ rows, values }, index) => {
        const [now, statement] = [is.written[index], is.own[index]];
        return rows !== now?.rows || !statement || String(values) !== String(comparable(statement, now.values, values));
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
    ? gap(pair, `${subject} runs a statement that Callisto does not follow on data that changes: ${quotedSql(reached)}`)
    : [];
}

/** What the hooks of a new model may do to what is already there. One that other models have too is no news. */
export function newHookEffects(asset: Asset, base: Revision): { readonly writes: string[]; readonly gaps: Problem[] } {
  const pair = hookPair(undefined, asset);
  const { templates, statements } = pair.after;
  const outward = statements.filter((statement) => isWrite(statement) && statement.target !== asset.id);
  const isFamiliar = templates.length > 0 && templates.every((template) => base.hookTemplates.has(template));
  const isScratch = (target?: string) => outward.some((each) => each.action === 'create' && each.target === target);
  const destroys = ({ action, target }: Statement) =>
    !['insert', 'load', 'create', 'export', 'add-column'].includes(action) && !isScratch(target);
  const writes = outward
    .filter((statement) => base.assets.has(statement.target ?? '') || (!isFamiliar && destroys(statement)))
    .map(({ target = '' }) => target);
  const isUnknown = ({ action, target }: Statement) =>
    action === 'unknown' || action === 'query' || (action === 'alter' && target !== asset.id && !isScratch(target));
  const unknown = isFamiliar ? undefined : statements.find(isUnknown);
  const gaps = unknown ? gap(pair, `A hook runs a statement that Callisto does not follow: ${quotedSql(unknown)}`) : [];
  return { writes: [...new Set(writes)], gaps };
}
