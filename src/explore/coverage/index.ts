import { type Asset, type Estate, isBuilt } from '../../estate/index.js';
import { openHistory } from '../../history/index.js';
import type { Workspace } from '../../project/workspace.js';
import { Datasets, Feeds, jobNamespaces } from '../../store/index.js';
import type { ServedRepository } from '../repositories/index.js';
import { openServed } from '../repositories/opened.js';
import { connectorHealth } from './connectors.js';
import type { Coverage, UnanalysedAsset } from './facts.js';
import { namespaceCoverage } from './namespaces.js';
import { type Claim, claimsOn, ownersIn, ownership } from './owners.js';

const NOT_INDEXED =
  'The default branch is not indexed yet, so only what the connectors saw is shown. The next push to it starts that.';
const WORK_TREE = 'No history is indexed, so this is about the work tree.';

const EMPTY: Estate = {
  dialect: 'snowflake',
  projects: [],
  assets: [],
  consumers: [],
  disabled: [],
  operations: [],
  selectors: [],
  unanalysed: [],
  problems: [],
};

async function readEstate(workspace: Workspace, repository: ServedRepository, now: number) {
  const { scope, key } = repository;
  const opened = scope.kind === 'checkout' ? await openServed(workspace, repository, now) : undefined;
  const codeOwners = scope.kind === 'checkout' ? opened?.world.codeOwners : scope.codeOwners;
  if (opened?.workTree) return { estate: opened.workTree, codeOwners, notes: [WORK_TREE] };
  const snapshot = await (opened?.history ?? openHistory(workspace.store, key)).at();
  if (!snapshot) return { estate: EMPTY, notes: [NOT_INDEXED] };
  return { estate: await snapshot.estate(), commit: snapshot.commit, codeOwners, notes: [] };
}

function analysis(estate: Estate, claims: ReadonlyMap<string, Claim>): Pick<Coverage, 'models' | 'unanalysed'> {
  const built = estate.assets.filter(isBuilt);
  const having = (status: Asset['status']): Asset[] => built.filter((asset) => asset.status === status);
  const listed = (status: UnanalysedAsset['status']): UnanalysedAsset[] =>
    having(status).map(({ id, name, kind, location, problems }) => {
      const claim = claims.get(id);
      return { id, name, kind, location, problems, status, owners: claim ? ownersIn(claim) : [] };
    });
  const [failed, partial] = [listed('failed'), listed('partial')];
  return {
    models: {
      total: built.length,
      complete: having('complete').length,
      partial: partial.length,
      failed: failed.length,
    },
    unanalysed: [...failed, ...partial],
  };
}

/** What is known of the default branch and of the warehouse, what is not, and who owns it. */
export async function coverageOf(workspace: Workspace, repository: ServedRepository, now: number): Promise<Coverage> {
  const { store } = workspace;
  const { estate, commit, codeOwners, notes } = await readEstate(workspace, repository, now);
  const outside = new Datasets(store, now);
  const datasets = await outside.list();
  const claims = claimsOn(estate, codeOwners, { datasets, readers: await outside.readers() });
  return {
    commit,
    namespaces: namespaceCoverage(estate, datasets, await jobNamespaces(store)),
    connectors: connectorHealth(await new Feeds(store).all(), now),
    ...analysis(estate, claims),
    problems: estate.problems,
    ...ownership([...claims.values()]),
    notes,
  };
}
