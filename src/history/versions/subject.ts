import { InputError } from '../../errors/input.js';
import { type Asset, isBuilt } from '../../estate/index.js';
import { selectAssets } from '../../project/select.js';
import type { DialectName } from '../../sql/index.js';
import type { History, Snapshot } from '../index.js';

export interface Subject {
  readonly asset: Asset;
  readonly column?: string;
  readonly dialect: DialectName;
  /** The asset is no longer at the tip. */
  readonly gone: boolean;
}

type Named = readonly Pick<Subject, 'asset' | 'column'>[];

/** By exact name, so that it also finds the models and columns that are gone. */
async function findExactly(history: History, name: string): Promise<Named> {
  const typed = name.trim().replaceAll(/["`]/g, '');
  const whole = await history.assetsEverNamed(typed);
  const [, owner = '', wanted = ''] = /^(.+)\.([^.]+)$/.exec(typed) ?? [];
  const columns = [];
  for (const asset of whole.some(isBuilt) ? [] : await history.assetsEverNamed(owner)) {
    const column =
      asset.columns.find((each) => each.name.toLowerCase() === wanted.toLowerCase())?.name ??
      (await history.columnVersions(asset.id, wanted)).at(-1)?.column;
    if (column !== undefined) columns.push({ asset, column });
  }
  return columns.length > 0 ? columns : whole.map((asset) => ({ asset }));
}

/** Knows more spellings, and suggests names when there is no match. */
async function findLoosely(tip: Snapshot, name: string): Promise<Named> {
  return selectAssets(await tip.estate(), name).map((asset) => {
    const column = asset.columns.find((each) => name.toLowerCase().endsWith(`.${each.name.toLowerCase()}`));
    return { asset, column: asset.columns.length === 1 ? column?.name : undefined };
  });
}

/** The one model, seed or snapshot that `name` stands for, and its column if it names one. */
export async function findSubject(history: History, name: string): Promise<Subject> {
  const tip = await history.at();
  if (!tip) throw new InputError('This project has no history yet. Run `callisto index`.');
  const exact = await findExactly(history, name);
  const found = exact.length > 0 ? exact : await findLoosely(tip, name);
  const built = found.filter(({ asset }) => isBuilt(asset));
  const [only, ...others] = built;
  if (!only) throw new InputError(`dbt does not build ${name}, so it has no versions. Name a model, seed or snapshot.`);
  if (others.length === 0) return { ...only, dialect: tip.dialect, gone: !(await tip.asset(only.asset.id)) };
  const ids = built.map(({ asset, column }) => (column === undefined ? asset.id : `${asset.id}.${column}`));
  throw new InputError(`"${name}" names more than one model. Use one of ${ids.join(', ')}.`);
}
