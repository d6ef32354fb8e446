import { type Asset, type Estate, inputsOf } from '../estate/index.js';
import type { ModelEffect, Outline, OutlineAsset } from './impact.js';

function outlined(asset: Asset): OutlineAsset {
  const { assumed, manifestRelation, copied } = asset;
  return { ...identityOf(asset), assumed, manifestRelation, copied, inputs: inputsOf(asset) };
}

export const outlineOf = ({ dialect, projects, assets }: Estate, former: readonly Asset[]): Outline => ({
  dialect,
  projects,
  assets: assets.map(outlined),
  former: former.map(outlined),
});

type Identity = Pick<Asset, 'id' | 'name' | 'kind' | 'relation' | 'location' | 'owners' | 'project'>;

const identityOf = ({ id, name, kind, relation, location, owners, project }: Identity): Identity => ({
  id,
  name,
  kind,
  relation,
  location,
  owners,
  project,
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
