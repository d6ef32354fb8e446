import { type Estate, isBuilt, isEphemeral, type Problem } from '../estate/index.js';
import { consumerEffects } from './consumers.js';
import { planDeployment } from './deploy.js';
import { faultsOf, gapsOf, introduced } from './faults.js';
import { projectCodeChanges } from './hooks.js';
import type { Impact, Verdict } from './impact.js';
import { modelEffects } from './models.js';
import { newReads } from './new-reads.js';
import { outlineOf } from './outline.js';
import { baseRevision, Revision } from './revision.js';
import { withSchemaStop } from './schema-change.js';

/** An old fault is not this change's, but it may hide part of the project, so it stays in view as a gap. */
function projectProblems(base: Estate, head: Estate): Problem[] {
  const fresh = introduced(base.problems, head.problems);
  const old = faultsOf(head.problems).filter((problem) => !fresh.includes(problem));
  return [
    ...fresh,
    ...old.map((fault): Problem => ({ ...fault, severity: 'gap', message: `Already on the base: ${fault.message}` })),
  ];
}

export function namespacesOf({ assets }: Estate): Impact['namespaces'] {
  const mapped = new Map<string, boolean>();
  for (const asset of assets.filter((each) => !isEphemeral(each))) {
    const name = asset.relation.toLowerCase().replace(/\.[^.]*$/, '');
    mapped.set(name, mapped.get(name) === true || asset.kind !== 'table');
  }
  return [...mapped.keys()].sort().map((name) => ({ name, mapped: mapped.get(name) === true }));
}

export function verdictOf({ models, consumers, problems }: Pick<Impact, 'models' | 'consumers' | 'problems'>): Verdict {
  const reaches = (effect: string): boolean => consumers.some((consumer) => consumer.effect === effect);
  if (faultsOf(problems).length > 0 || models.some(({ fails }) => fails) || reaches('breaks')) return 'breaking';
  const changesData = models.some(
    ({ rows, values, removed, movedFrom }) => rows || values.length + removed.length > 0 || movedFrom !== undefined,
  );
  if (changesData || reaches('changes')) return 'changes-data';
  if (gapsOf(problems).length > 0 || models.some(({ unknown }) => unknown)) return 'unknown';
  return models.some(({ added, presence }) => added.length > 0 || presence === 'created') ? 'additive' : 'no-change';
}

/** What merging `headEstate` over `baseEstate` does to every model and consumer. */
export function compareEstates(baseEstate: Estate, headEstate: Estate): Impact {
  const base = baseRevision(baseEstate);
  const head = new Revision(headEstate, base.symbols);
  const effects = modelEffects(base, head);
  const deployment = planDeployment(base, head, effects);
  const found = {
    models: [...effects.values()].filter(isBuilt).map((effect) => withSchemaStop(effect, deployment.tables)),
    consumers: consumerEffects(base, head, effects),
    problems: [...projectProblems(baseEstate, headEstate), ...projectCodeChanges(baseEstate, headEstate)],
  };
  const modelCount = headEstate.assets.filter((asset) => isBuilt(asset) && asset.kind !== 'seed').length;
  return {
    verdict: verdictOf(found),
    ...found,
    deployment,
    newReads: newReads(base, head),
    runtime: [],
    namespaces: namespacesOf(headEstate),
    outline: outlineOf(headEstate),
    modelCount,
  };
}
