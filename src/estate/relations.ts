/** Compares relations of which a part may be only a guess. */
import type { Asset, Assumed } from './asset.js';

export type Placed = Pick<Asset, 'relation' | 'assumed'>;

/** The last part of a relation or a dataset's key, which is the same in every database and schema. */
export const tableName = (relation: string): string => relation.slice(relation.lastIndexOf('.') + 1).toLowerCase();

/** dbt's own id for an asset, which every project's copy of it shares. */
export const uniqueIdOf = (id: string): string => id.replace(/@.*/s, '');

/** Whether its database or schema is assumed. */
export const isGuessed = (assumed: Assumed | undefined): boolean =>
  assumed?.database !== undefined || assumed?.schema !== undefined;

/** Whether two relations of one project that read the same are the same whatever its target is. */
export const assumeAlike = (a: Assumed | undefined, b: Assumed | undefined): boolean =>
  a?.database === b?.database && (a?.schema === undefined) === (b?.schema === undefined);

const partsOf = ({ relation }: Placed): string[] => relation.toLowerCase().split('.').reverse();

const endsIn = (schema = '', ending: string | undefined): boolean =>
  ending !== undefined && (ending === '' || `_${schema}`.endsWith(`_${ending}`));

/** Whether some value of the assumed parts would make them one relation. */
export function mayBeSameRelation(a: Placed, b: Placed): boolean {
  const [x, y] = [partsOf(a), partsOf(b)];
  return (
    x[0] === y[0] &&
    (x[1] === y[1] || endsIn(x[1], b.assumed?.schema) || endsIn(y[1], a.assumed?.schema)) &&
    (x[2] === y[2] || (a.assumed?.database ?? b.assumed?.database ?? false))
  );
}

/** The same for two relations of one project: what both take from its target is as equal as it reads. */
export function mayBeSameInProject(a: Placed, b: Placed): boolean {
  const alone = ({ relation, assumed }: Placed, other: Placed): Placed => ({
    relation,
    assumed: {
      database: other.assumed?.database ? undefined : assumed?.database,
      schema: other.assumed?.schema === undefined ? assumed?.schema : undefined,
    },
  });
  return mayBeSameRelation(alone(a, b), alone(b, a));
}

export function byTableName<T extends Placed>(assets: Iterable<T>): Map<string, T[]> {
  const index = new Map<string, T[]>();
  for (const asset of assets) {
    const name = tableName(asset.relation);
    if (!index.get(name)?.push(asset)) index.set(name, [asset]);
  }
  return index;
}

export const STATE_TARGET = "Commit the project's profiles.yml, or set `target` in .callisto.yml.";

/** A target of such a name is not production. */
export const TRIAL_NAME = /(^|[_-])(ci|dev|development|local|pr|qa|sandbox|staging|test|uat)($|[_\d-])/i;
