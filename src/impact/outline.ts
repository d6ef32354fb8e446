import { type Asset, type Estate, inputsOf } from '../estate/index.js';
import type { ModelEffect, Outline } from './impact.js';

export const outlineOf = ({ dialect, projects, assets }: Estate): Outline => ({
  dialect,
  projects,
  assets: assets.map((asset) => ({ ...identityOf(asset), project: asset.project, inputs: inputsOf(asset) })),
});

type Identity = Pick<Asset, 'id' | 'name' | 'kind' | 'relation' | 'location' | 'owners'>;

const identityOf = ({ id, name, kind, relation, location, owners }: Identity): Identity => ({
  id,
  name,
  kind,
  relation,
  location,
  owners,
});

export function unaffected(asset: Identity): ModelEffect {
  const causes = { faults: [], gaps: [], behind: [], blockedBy: [], edits: [], via: [] };
  const columns = { values: [], added: [], removed: [], renamed: [] };
  return {
    ...identityOf(asset),
    presence: 'kept',
    edited: false,
    fails: false,
    unknown: false,
    rows: false,
    ...causes,
    ...columns,
  };
}
