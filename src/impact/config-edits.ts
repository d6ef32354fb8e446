import type { Asset, Build } from '../estate/index.js';
import type { Edit } from './impact.js';

function settingsOf(build: Build | undefined): Map<string, string | undefined> {
  return new Map([
    ['materialized', build?.materialized],
    ['unique_key', build?.uniqueKey.join(', ') || undefined],
    ['incremental_strategy', build?.incrementalStrategy],
    ['on_schema_change', build?.onSchemaChange],
    ['snapshot strategy', build?.snapshot?.strategy],
    ['snapshot change detection', build?.snapshot?.compared.join(', ')],
    ...Object.entries({ ...build?.dataConfig, ...build?.runConfig }),
    ['contract', build?.contract && 'enforced'],
  ]);
}

/** Edits to how a model is stored. */
export function configEdits(before: Asset, after: Asset): Edit[] {
  const [was, is] = [settingsOf(before.build), settingsOf(after.build)];
  return [...new Set([...was.keys(), ...is.keys()])]
    .filter((name) => was.get(name) !== is.get(name))
    .map((name) => ({ summary: `${name} changed from ${was.get(name) ?? 'none'} to ${is.get(name) ?? 'none'}` }));
}
