/** Beside columns that cannot be listed, a change can make a name ambiguous, repeat it, or move it to another table. */
import {
  type Asset,
  dialectOf,
  edgesOf,
  isBuilt,
  isEphemeral,
  lineAt,
  type Problem,
  queriesOf,
} from '../estate/index.js';
import { DIALECT, displayName, type NameClash, nameClashes, normaliseSql, type OpenOption } from '../sql/index.js';
import { columnsNeeded, columnsShown, isSound, namesOnSources, plansOf, rootOf } from './open-tables.js';
import type { Revision } from './revision.js';

const CATALOG = 'or pass a dbt catalog.json so that the columns are known.';

const opensOf = ({ places }: NameClash): OpenOption[] => places.flatMap(({ open }) => open);
const isOpen = (asset: Asset): boolean => asset.shape.some((name) => typeof name !== 'string');
const sizeOf = (clash: NameClash): number => clash.places.filter(({ named }) => named).length + opensOf(clash).length;

/** For each name and kind of clash, how many rivals it has. A duplicate is one clash wherever it shows. */
function rivals(clashes: readonly NameClash[]): (clash: NameClash) => number {
  const idOf = ({ kind, key }: NameClash): string => JSON.stringify([kind, key]);
  const counts = new Map<string, number>();
  for (const clash of clashes) {
    const [earlier, count] = [counts.get(idOf(clash)) ?? 0, sizeOf(clash) - 1];
    counts.set(idOf(clash), clash.kind === 'duplicate' ? Math.max(earlier, count) : earlier + count);
  }
  return (clash) => counts.get(idOf(clash)) ?? 0;
}

class Captures {
  private readonly needed = new Map<Asset, readonly string[]>();

  constructor(
    private readonly before: Asset | undefined,
    private readonly after: Asset,
    private readonly base: Revision,
    private readonly head: Revision,
  ) {}

  private display(key: string): string {
    return displayName(key, dialectOf(this.head.estate, this.after));
  }

  private tablesIn(clash: NameClash, revision = this.head): string {
    const names = opensOf(clash).flatMap(({ origin }) => rootOf(revision, origin)?.name ?? []);
    return [...new Set(names)].map((name) => `\`${name}\``).join(' or ') || 'a table that it reads';
  }

  /** The keys that are surely among some open columns. What the query itself reads counts: without it, it fails anyway. */
  private keysIn({ known, absent, origin }: OpenOption): string[] {
    const root = rootOf(this.head, origin);
    if (!root || isBuilt(root)) return [...known];
    const needed = this.needed.get(root) ?? columnsNeeded(this.head, [this.after], root);
    this.needed.set(root, needed);
    return [...known, ...columnsShown(this.base, root), ...needed].filter((key) => !absent.includes(key));
  }

  /** A key that two of the places surely have. */
  private provenKey({ key, places }: NameClash): string | undefined {
    const held = places.map(({ named, open }) => new Set(named ? [key] : open.flatMap((each) => this.keysIn(each))));
    const candidates = key === undefined ? held.flatMap((keys) => [...keys]) : [key];
    return candidates.find((candidate) => held.filter((keys) => keys.has(candidate)).length > 1);
  }

  /**
   * `select *, a + b as net` is taken at its word, as any name read from a source is: unless some source has a `net`,
   * or it is a parent that changed, and put unlisted columns beside a name that its reader chose earlier.
   */
  private isPlainlyNew(clash: NameClash): boolean {
    const { base, head } = this;
    const opened = opensOf(clash).some(({ origin }) => {
      const parent = origin && base.assets.get(origin.table);
      const count = (asset?: Asset) => asset?.shape.filter((name) => typeof name !== 'string').length ?? 0;
      return parent && count(parent) < count(head.assets.get(parent.id));
    });
    if (!clash.written || clash.key === undefined || opened) return false;
    // The warehouse would rename the new column, and leave the old one as it was.
    return (
      (DIALECT[dialectOf(head.estate, this.after)].semantics.renamesDuplicates && clash.afterStars) ||
      !namesOnSources(base).has(this.display(clash.key))
    );
  }

  /** What is wrong with a clash that the base did not have. */
  judge(clash: NameClash): Omit<Problem, 'file' | 'line'> | undefined {
    const proven = this.provenKey(clash);
    const key = proven ?? clash.key;
    const column = key && this.display(key);
    const tables = this.tablesIn(clash);
    const isRead = clash.kind === 'ambiguous';
    const mend = isRead
      ? "Put its table's alias before it"
      : clash.kind === 'alias'
        ? 'Group by its position'
        : 'Rename one of them, or list the columns in place of the star';
    // An ephemeral model is a CTE, which may have a name twice until something reads it.
    if (proven && clash.strict && !(clash.inResult && isEphemeral(this.after))) {
      const message = isRead
        ? `Column \`${column}\` is ambiguous: more than one table has it, ${tables} among them.`
        : `Column \`${column}\` is selected twice, as ${tables} has it too.`;
      const code = isRead ? 'ambiguous-column' : 'duplicate-column';
      return { severity: 'fault', code, message, fix: `${mend}.`, column };
    }
    if (!proven && (!this.before || this.isPlainlyNew(clash))) return undefined;
    const reason = proven ? `${tables} has such a column` : `the columns of ${tables} are not known`;
    const doubt = isRead
      ? `\`${column}\` may now be ambiguous, or mean another table's column`
      : clash.kind === 'alias'
        ? `\`${column}\` in GROUP BY may now mean a column and not the alias`
        : `${column ? `\`${column}\`` : 'A name'} may now be selected twice`;
    return { severity: 'gap', code: 'open-columns', message: `${doubt}, as ${reason}.`, fix: `${mend}, ${CATALOG}` };
  }

  /** A bare name that one input had, and so the open ones lacked, is now left to those. */
  leftToOpen(clash: NameClash): Problem[] {
    const { before, after, head } = this;
    if (!before || clash.kind !== 'ambiguous' || !clash.key || !clash.places.some(({ named }) => named)) return [];
    const column = this.display(clash.key);
    const tables = clash.places.flatMap(({ named, open }) => (named ? [] : open.map(({ origin }) => origin?.table)));
    const readsIn = (asset: Asset) => edgesOf(asset).filter((edge) => edge.column === column);
    const reads = readsIn(after);
    const moved = reads.find(({ asset }) => tables.includes(asset));
    if (!moved || readsIn(before).some(({ asset }) => asset === moved.asset)) return [];
    const [was, is] = [before, after].map((asset) =>
      queriesOf(asset)
        .map(({ sql }) => normaliseSql(sql, dialectOf(head.estate, this.after)))
        .join(),
    );
    const [earlier, parent] = [this.base, head].map(({ assets }) => assets.get(moved.asset));
    if (!parent || !isOpen(parent) || parent.columns.some(({ name }) => name === column)) return [];
    // An edit here may mean the other table's column, which a source can gain at any time.
    const sure =
      was === is &&
      clash.strict &&
      isSound(before) &&
      moved.evidence !== 'inferred' &&
      !isBuilt(parent) &&
      earlier?.relation === parent.relation;
    const message = `The table that \`${column}\` came from no longer has it, and ${this.tablesIn(clash, this.base)} ${sure ? 'does' : 'may'} not have it either.`;
    const fix = 'Restore the column, or stop reading it here.';
    const kind = sure
      ? ({ severity: 'fault', code: 'missing-column', column } as const)
      : ({ severity: 'gap', code: 'open-columns' } as const);
    return [{ file: moved.file, line: moved.line, ...kind, message, fix }];
  }
}

export function nameCaptures(before: Asset | undefined, after: Asset, base: Revision, head: Revision): Problem[] {
  const [was, is] = [plansOf(before), plansOf(after)];
  if (was.length === is.length && was.every((plan, index) => plan === is[index])) return [];
  // What could not be read before has no clashes to compare with, and is unknown already.
  if (before && was.length === 0) return [];
  const captures = new Captures(before, after, base, head);
  const earlier = was.map(nameClashes);
  const isReported = (column?: string): boolean =>
    column !== undefined && after.problems.some((problem) => problem.column === column);

  const fresh = queriesOf(after).flatMap(({ plan, lines }, branch) => {
    const clashes = plan === undefined ? [] : nameClashes(plan);
    const [had, has] = [rivals(earlier[branch] ?? earlier[0] ?? []), rivals(clashes)];
    return clashes.flatMap((clash) => {
      const problem = has(clash) > had(clash) ? captures.judge(clash) : undefined;
      if (!problem || isReported(problem.column)) return [];
      return [{ file: after.location.file, line: lineAt(lines, clash.offset), ...problem }];
    });
  });
  return [...fresh, ...earlier.flat().flatMap((clash) => captures.leftToOpen(clash))];
}
