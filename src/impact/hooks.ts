/** Hooks, materialisations and functions are not analysed, so an edit to one that might touch data is unknown. */
import type { Asset, Estate, Problem, UnanalysedCode } from '../estate/index.js';
import { ACCESS_LOST, hooksTakeAccess } from './access.js';
import type { Edit } from './impact.js';
import { UNTAKEN } from './untaken.js';

/** One statement that cannot alter a row. Anything else, a macro call included, might. */
const HARMLESS =
  /^(?:grant|revoke|comment|analyze|vacuum|optimize|create (?:unique )?index|alter table [^;]*?(?:search optimization|cluster by|owner to))\b[^;]*;?$/i;

const tidy = (statements: readonly string[] = []): string[] => statements.map((sql) => sql.replace(/\s+/g, ' ').trim());
const risky = (statements?: readonly string[]): string[] => tidy(statements).filter((sql) => !HARMLESS.test(sql));

function differ<T>(before: T, after: T, pick: (side: T) => unknown): boolean {
  return JSON.stringify(pick(before)) !== JSON.stringify(pick(after));
}

export function hookChange(before: Asset, after: Asset): { readonly edits: Edit[]; readonly gaps: Problem[] } {
  const hooksDiffer = (keep: typeof tidy): boolean =>
    differ(before, after, ({ build }) => [keep(build?.preHooks), keep(build?.postHooks)]);
  const edits = hooksDiffer(tidy) ? [{ summary: 'hooks changed' }] : [];
  if (!hooksDiffer(risky) && before.build?.machinery === after.build?.machinery) return { edits, gaps: [] };
  const what = edits.length > 0 ? 'A hook' : 'A macro or var that its hooks or materialisation use';
  const message = `${what} changed. That can change data, and is not analysed.`;
  return { edits, gaps: [{ ...after.location, severity: 'gap', code: 'hook-changed', message }] };
}

const LOSES_ACCESS = 'stops granting something, or revokes it, so a reader may lose access.';

export function hookAccessGaps(before: Asset, after: Asset): Problem[] {
  const hooksOf = ({ build }: Asset): string[] => [...tidy(build?.preHooks), ...tidy(build?.postHooks)];
  return hooksTakeAccess(hooksOf(before), hooksOf(after))
    ? [{ ...after.location, ...ACCESS_LOST, message: `A hook ${LOSES_ACCESS}` }]
    : [];
}

export function projectCodeChanges(base: Estate, head: Estate): Problem[] {
  const byName = ({ unanalysed }: Estate) => new Map(unanalysed.map((code) => [code.name, code]));
  const [was, is] = [byName(base), byName(head)];
  const effectOf = (code: UnanalysedCode | undefined): unknown =>
    code && (code.statements.length === 0 || risky(code.statements).length > 0)
      ? [code.digest, risky(code.statements)]
      : null;
  // A model that is switched on or off has an effect of its own.
  const enabled = new Set([...base.assets, ...head.assets].map(({ id }) => id));
  return [...new Map([...was, ...is]).values()].flatMap(({ name, file, line, conditional, asset = '' }): Problem[] => {
    if (enabled.has(asset)) return [];
    if (!differ(was, is, (side) => effectOf(side.get(name)))) {
      const takesAccess = hooksTakeAccess(tidy(was.get(name)?.statements), tidy(is.get(name)?.statements));
      return takesAccess ? [{ file, line, ...ACCESS_LOST, message: `The ${name} ${LOSES_ACCESS}` }] : [];
    }
    const changed = `The ${name} changed, or a macro that it uses.`;
    return conditional
      ? [{ file, line, ...UNTAKEN, message: `${changed} What it does under other settings is not analysed.` }]
      : [
          {
            file,
            line,
            severity: 'gap',
            code: 'hook-changed',
            message: `${changed} That can change data, and is not analysed.`,
          },
        ];
  });
}
