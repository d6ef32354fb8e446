import type { Asset, Problem } from '../estate/index.js';
import type { Edit } from './impact.js';

/** One statement that cannot alter a row. Anything else, a macro call included, might. */
const HARMLESS =
  /^(?:grant|revoke|comment|analyze|vacuum|optimize|create (?:unique )?index|alter table [^;]*?(?:search optimization|cluster by|owner to))\b[^;]*;?$/i;

const hooksOf = ({ build }: Asset): string[] =>
  [...(build?.preHooks ?? []).map((sql) => `pre ${sql}`), ...(build?.postHooks ?? []).map((sql) => `post ${sql}`)].map(
    (hook) => hook.replace(/\s+/g, ' ').trim(),
  );

const isHarmless = (hook: string): boolean => HARMLESS.test(hook.replace(/^\w+ /, ''));

/** Hooks are not analysed, so an edit to one that might touch data makes the model's result unknown. */
export function hookChange(before: Asset, after: Asset): { readonly edits: Edit[]; readonly gaps: Problem[] } {
  const [was, is] = [hooksOf(before), hooksOf(after)];
  const differ = (a: readonly string[], b: readonly string[]): boolean => JSON.stringify(a) !== JSON.stringify(b);
  const risky = (hooks: readonly string[]): string[] => hooks.filter((hook) => !isHarmless(hook));
  const message = 'A hook changed, and hooks can change data. Their effect is not analysed.';
  return {
    edits: differ(was, is) ? [{ summary: 'hooks changed' }] : [],
    gaps: differ(risky(was), risky(is)) ? [{ ...after.location, severity: 'gap', code: 'hook-changed', message }] : [],
  };
}
