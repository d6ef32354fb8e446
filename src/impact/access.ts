/** Who may read a relation. We do not know which roles its readers use, so taking access away is unknown. */
import type { Asset, Problem } from '../estate/index.js';
import { type Edit, editOf } from './edit.js';

export const ACCESS_LOST = {
  severity: 'gap',
  code: 'access-changed',
  fix: 'Check that nothing reads it through the access that goes.',
} as const;

/** A relation that is replaced on every run keeps no grants but dbt's, unless it copies them. */
const keepsGrants = ({ kind, build, access }: Asset): boolean =>
  kind !== 'model' || build?.materialized === 'incremental' || access?.copied === true;

export function accessChange(before: Asset, after: Asset): { readonly edits: Edit[]; readonly gaps: Problem[] } {
  const [was, is] = [before.access, after.access];
  const gone = was?.grants.filter((grant) => !is?.grants.includes(grant)) ?? [];
  const come = is?.grants.filter((grant) => !was?.grants.includes(grant)) ?? [];
  const losses = [
    ...(gone.length > 0 ? [editOf({ kind: 'grants-removed', grants: gone })] : []),
    ...(was?.copied && !is?.copied ? [editOf({ kind: 'grants-not-copied' })] : []),
    ...(is?.managed && !was?.managed && keepsGrants(before) ? [editOf({ kind: 'grants-managed' })] : []),
  ];
  return {
    edits: [...losses, ...(come.length > 0 ? [editOf({ kind: 'grants-added', grants: come })] : [])],
    gaps: losses.map((loss) => ({
      ...after.location,
      ...ACCESS_LOST,
      message: `It ${loss.summary}, so a reader may lose access.`,
    })),
  };
}
