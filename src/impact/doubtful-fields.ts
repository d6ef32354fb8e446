/** What a change does to the readers of a struct's fields, which no list of columns shows. */
import { type Asset, dialectOf, isBuilt, keepsRows, lineAt, type Problem, queriesOf } from '../estate/index.js';
import { displayName, missingFields, type ResultFields, resultFields, type TableFields } from '../sql/index.js';
import { isLeftToStruct } from './difference.js';
import { isSound, plansOf } from './open-tables.js';
import type { Revision } from './revision.js';

/** How far up the DAG a struct is sought. */
const MAX_HOPS = 64;

function fieldsIn({ assets }: Revision, isTrusted: (asset: Asset) => boolean): TableFields {
  const results = new Map<string, ResultFields | undefined>();
  let hops = 0;
  const ofTable: TableFields = (id, column, path) => {
    if (!results.has(id)) {
      const asset = assets.get(id);
      const [plan] = asset && isTrusted(asset) ? plansOf(asset) : [];
      results.set(id, plan === undefined ? undefined : resultFields(plan, ofTable));
    }
    const fields = ++hops <= MAX_HOPS ? results.get(id)?.(column, path) : undefined;
    hops--;
    return fields;
  };
  return ofTable;
}

const queried = new WeakMap<Revision, TableFields>();

/** The fields that the tables' queries give. */
function queriedFields(revision: Revision): TableFields {
  const fields = queried.get(revision) ?? fieldsIn(revision, isBuilt);
  queried.set(revision, fields);
  return fields;
}

/** Earlier runs, a contract or a hook may give a table other fields than its query does. */
const isAsQueried = (asset: Asset): boolean =>
  isSound(asset) && !keepsRows(asset) && !asset.build?.contract && !asset.hooks?.statements.length;

const missingIn = (asset: Asset | undefined, fields: TableFields) =>
  (asset ? queriesOf(asset) : []).flatMap(({ plan, lines }) =>
    (plan === undefined ? [] : missingFields(plan, fields)).map(({ key, offset }) => ({
      key,
      line: lineAt(lines, offset),
    })),
  );

function lostFields(before: Asset | undefined, after: Asset, base: Revision, head: Revision): Problem[] {
  const missing = missingIn(after, queriedFields(head));
  if (missing.length === 0) return [];
  const earlier = missingIn(before, queriedFields(base)).map(({ key }) => key);
  const sure = missingIn(after, fieldsIn(head, isAsQueried)).map(({ key }) => key);
  return missing
    .filter(({ key }) => !earlier.includes(key))
    .map(({ key, line }): Problem => {
      const place = { file: after.location.file, line, fix: 'Restore the field, or stop reading it here.' };
      const struct = 'the struct that it is read from';
      return sure.includes(key)
        ? {
            ...place,
            severity: 'fault',
            code: 'missing-column',
            message: `Field \`${key}\` does not exist in ${struct}.`,
          }
        : { ...place, severity: 'gap', code: 'open-columns', message: `Field \`${key}\` may not exist in ${struct}.` };
    });
}

/** Columns that had names, and now exist only if some struct has such fields. */
function leftToStruct(before: Asset, after: Asset, { estate }: Revision): Problem[] {
  if (!isLeftToStruct(before.shape, after.shape)) return [];
  const absent = after.shape.map((name) => (typeof name === 'string' ? undefined : name.absent));
  const isExcluded = (column: string): boolean =>
    absent.every((keys) => keys?.some((key) => displayName(key, dialectOf(estate, after)) === column) ?? true);
  const doubted = before.columns.filter(
    ({ name, sources }) =>
      !after.columns.some((column) => column.name === name) &&
      !isExcluded(name) &&
      // The base read it from a table whose other columns now pass through.
      !sources.some(({ asset, column }) => column === name && after.openParents.includes(asset)),
  );
  if (doubted.length === 0) return [];
  const names = doubted.slice(0, 3).map(({ name }) => `\`${name}\``);
  const others = doubted.length > names.length ? ' and others' : '';
  return [
    {
      ...after.location,
      severity: 'gap',
      code: 'open-columns',
      message: `It now selects * from a struct whose fields are not known, so ${names.join(', ')}${others} may be gone.`,
      fix: 'Name the fields in place of the star.',
    },
  ];
}

export function doubtfulFields(before: Asset | undefined, after: Asset, base: Revision, head: Revision): Problem[] {
  return [...lostFields(before, after, base, head), ...(before ? leftToStruct(before, after, head) : [])];
}
