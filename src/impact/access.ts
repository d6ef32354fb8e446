/** Who may read a relation. We do not know which roles its readers use, so taking access away is unknown. */
import type { Asset, Problem } from '../estate/index.js';
import type { Edit } from './impact.js';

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
    ...(gone.length > 0 ? [`no longer grants ${gone.join(', ')}`] : []),
    ...(was?.copied && !is?.copied ? ['no longer copies its grants'] : []),
    ...(is?.managed && !was?.managed && keepsGrants(before) ? ['now revokes the grants that it does not list'] : []),
  ];
  const summaries = [...losses, ...(come.length > 0 ? [`now grants ${come.join(', ')}`] : [])];
  return {
    edits: summaries.map((summary) => ({ summary })),
    gaps: losses.map((loss) => ({
      ...after.location,
      ...ACCESS_LOST,
      message: `It ${loss}, so a reader may lose access.`,
    })),
  };
}
