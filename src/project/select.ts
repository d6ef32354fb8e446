import { InputError } from '../errors/index.js';
import type { Asset, Estate } from '../estate/index.js';
import { nearest } from '../estate/nearest.js';

const MAX_CANDIDATES = 5;

/** The ways to name an asset, most exact first. */
const SPELLINGS: readonly ((asset: Asset) => readonly string[])[] = [
  ({ id }) => [id],
  ({ name }) => [name],
  ({ relation }) => [relation],
  ({ relation, name, package: owner }) => [relation.replace(/^[^.]*\./, ''), `${owner}.${name}`],
  ({ kind, name, location }) =>
    kind === 'source' || kind === 'table' ? [] : [location.file, name.replace(/\.v[^.]+$/, '')],
  ({ relation }) => [relation.replace(/^.*\./, '')],
];

const fold = (name: string): string => name.trim().replaceAll(/["`]/g, '').toLowerCase();

function assetsNamed(estate: Estate, name: string): Asset[] {
  const wanted = fold(name);
  const matches = SPELLINGS.map((spell) =>
    estate.assets.filter((asset) => spell(asset).some((text) => fold(text) === wanted)),
  );
  return matches.find((assets) => assets.length > 0) ?? [];
}

function didYouMean(typed: string, candidates: readonly string[], otherwise: string): string {
  const near = nearest(typed, candidates).slice(0, MAX_CANDIDATES);
  return near.length > 0 ? `Did you mean ${near.join(', ')}?` : otherwise;
}

function narrowToColumn(owners: readonly Asset[], owner: string, column: string): Asset[] {
  const narrowed = owners
    .map((asset) => ({ ...asset, columns: asset.columns.filter(({ name }) => fold(name) === fold(column)) }))
    .filter(({ columns }) => columns.length > 0);
  if (narrowed.length > 0) return narrowed;
  const known = owners.flatMap(({ columns }) => columns.map(({ name }) => name));
  const hint = didYouMean(column, known, `Run \`callisto lineage ${owner}\` to list its columns.`);
  throw new InputError(`No column "${column}" is known in ${owner}. ${hint}`);
}

/** The assets that an id, name, relation or file stands for. `model.column` gives the model with that column alone. */
export function selectAssets(estate: Estate, name: string): readonly Asset[] {
  const whole = assetsNamed(estate, name);
  if (whole.length > 0) return whole;
  const [, owner = '', column = ''] = /^(.+)\.([^.]+)$/.exec(name) ?? [];
  const owners = owner ? assetsNamed(estate, owner) : [];
  if (owners.length > 0) return narrowToColumn(owners, owner, column);

  const disabled = estate.disabled.find((id) => `.${fold(id)}`.endsWith(`.${fold(name)}`));
  if (disabled)
    throw new InputError(`${disabled} is disabled, so it has no lineage. Enable it, or set the vars that do.`);
  const names = estate.assets.map((asset) => asset.name);
  const withColumn = nearest(owner, names).map((near) => `${near}.${column}`);
  const long = owner ? estate.assets.flatMap(({ id, relation }) => [id, relation]) : [];
  const hint = didYouMean(name, [...names, ...withColumn, ...long], 'Run `callisto lineage` to list them all.');
  throw new InputError(`No model, seed, snapshot or source is named "${name}". ${hint}`);
}
