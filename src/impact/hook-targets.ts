/** Whether the tables that hooks act on can still take what the hooks do. */
import { type Asset, dialectOf, isBuilt, type Problem, reshapes, type Statement } from '../estate/index.js';
import { DIALECT } from '../sql/index.js';
import type { HookPair } from './hooks.js';
import type { Revision } from './revision.js';
import { filledColumns, isInsert, matchesRows, quotedSql, targetName } from './statements.js';

type Finding = Pick<Problem, 'severity' | 'code' | 'message' | 'fix'>;

/** A statement and its target, on one side of a change. */
interface Write {
  readonly statement: Statement;
  readonly table: Asset | undefined;
}

const widthOf = (table: Asset | undefined): number | undefined =>
  table?.shape.every((key) => typeof key === 'string') ? table.shape.length : undefined;
const isView = (table: Asset | undefined): boolean => table?.build?.materialized === 'view';

/** An insert that worked on the base shows how many columns a table outside dbt has. */
function unbalanced(is: Write, was: Write | undefined, head: Revision): Finding | undefined {
  const { columns, positional, width, target = '' } = is.statement;
  if (!isInsert(is.statement) || !(columns ?? positional)) return undefined;
  const known = ({ statement, table }: Write) => statement.columns?.length ?? widthOf(table);
  const expected = known(is) ?? was?.statement.width;
  const finding = (severity: Problem['severity']): Finding => ({
    severity,
    code: 'unbalanced-insert',
    message: `inserts ${width ?? 'other'} values into ${expected ?? 'the'} columns of \`${targetName(target)}\`.`,
    fix: columns ? 'Name the same columns on both sides.' : 'Name the columns in the hook, or alter that table first.',
  });
  if (width === undefined || expected === undefined) {
    const isSameText = was?.statement.text === is.statement.text;
    const isDoubtful = was?.statement.width !== width && (was?.statement.width !== undefined || isSameText);
    return positional && isDoubtful ? finding('gap') : undefined;
  }
  const excess = width - expected;
  const wasExcess = was && (was.statement.width ?? NaN) - (known(was) ?? NaN);
  if (excess === 0 || excess === wasExcess) return undefined;
  if (columns) return finding('fault');
  const { shortInserts } = DIALECT[dialectOf(head.estate, is.table)].semantics;
  if (shortInserts && excess < 0 && known(is) !== undefined) return undefined;
  const isAltered = head.hookStatements.some((each) => each.target === target && reshapes(each));
  return finding(isAltered || (shortInserts && known(is) === undefined) ? 'gap' : 'fault');
}

function displaced(is: Write, was: Write | undefined): Finding | undefined {
  if (!is.statement.positional || !is.table || !was?.table) return undefined;
  const before = filledColumns(was.table.shape, was.statement);
  const after = filledColumns(is.table.shape, is.statement.width === undefined ? is.statement : was.statement);
  if (String(before) === String(after)) return undefined;
  const message = `writes by position into \`${is.table.name}\`, whose columns change.`;
  return { severity: 'gap', code: 'unbalanced-insert', message, fix: 'Name the columns in the hook.' };
}

/** The columns of a table that a hook makes are not followed into a reader's star. */
function widened({ statement }: Write, was: Write | undefined, head: Revision): Finding | undefined {
  const { action, width, target = '' } = statement;
  if (action !== 'create' || !was || was.statement.width === width) return undefined;
  const reader = head.estate.assets.find(({ openParents }) => openParents.includes(target));
  const message = `makes \`${targetName(target)}\` with other columns, and \`${reader?.name}\` selects all of them.`;
  return reader && { severity: 'gap', code: 'hook-changed', message };
}

function onView({ statement, table }: Write, was: Write | undefined, head: Revision): Finding | undefined {
  const { action, onView: saysView } = statement;
  if (!isView(table) || isView(was?.table) || saysView || action === 'grant' || action === 'revoke') return undefined;
  const isCertain =
    (isInsert(statement) || matchesRows(statement)) &&
    !table?.assumed?.dialect &&
    !DIALECT[dialectOf(head.estate, table)].semantics.writableViews;
  return {
    severity: isCertain ? 'fault' : 'gap',
    code: 'hook-on-view',
    message: `treats the view \`${table?.name}\` as a table: ${quotedSql(statement)}`,
    fix: 'Make it a table, or remove the hook.',
  };
}

function abandoned({ text, target = '' }: Statement, { before }: HookPair, base: Revision): Finding | undefined {
  const table = target.startsWith('table.') && before.statements.find((each) => each.text === text)?.target;
  const asset = table ? base.assets.get(table) : undefined;
  if (!asset || !isBuilt(asset)) return undefined;
  return {
    severity: 'gap',
    code: 'hook-changed',
    message: `acts on \`${asset.relation}\`, which dbt will no longer build.`,
  };
}

/** What a change brings about between hooks and their targets. Either of the two may be what changed. */
export function targetProblems(pair: HookPair, base: Revision, head: Revision): Problem[] {
  const { before, after, subject, location, id } = pair;
  return after.statements.flatMap((statement) => {
    const { action, target, when, text, positional } = statement;
    if (target === undefined || action === 'export' || action === 'define') return [];
    const alike = before.statements.filter(
      (each) => each.action === action && each.target === target && each.positional === positional,
    );
    const earlier = alike.find((each) => each.text === text) ?? alike[0];
    const was = earlier && { statement: earlier, table: base.assets.get(target) };
    // What runs before a table is built finds it as the base left it.
    const isEarly = when === 'before' && (id === undefined || target === id);
    const is = { statement, table: (isEarly ? base : head).assets.get(target) };
    const finding =
      onView(is, was, head) ??
      unbalanced(is, was, head) ??
      // A write into its own table is part of what that table means.
      (target === id ? undefined : displaced(is, was)) ??
      widened(is, was, head) ??
      abandoned(statement, pair, base);
    return finding ? [{ ...location, ...finding, message: `${subject} ${finding.message}` }] : [];
  });
}

/** A column that a model does not select may be one that another node's hook gives its table. */
export function unlessHooked(fault: Problem, head: Revision): Problem {
  const { code, assets = [] } = fault;
  const alters = (statement: Statement) => {
    const { action, target = '' } = statement;
    const isOwn = head.assets.get(target)?.hooks?.statements.includes(statement);
    return assets.includes(target) && !isOwn && reshapes(statement) && !action.startsWith('drop');
  };
  const statement = code === 'missing-column' && head.hookStatements.find(alters);
  if (!statement) return fault;
  return { ...fault, severity: 'gap', message: `${fault.message} A hook may add it: ${quotedSql(statement)}` };
}
