/** Types are not inferred, so a contract's types are held only against a column's own cast. */
import type { Asset, Problem } from '../estate/index.js';
import { plannedShape, typeFamily } from '../sql/index.js';

const compact = (type = ''): string => type.toLowerCase().replace(/\s+/g, '');
const castOf = ({ columns }: Asset, column: string) => columns.find(({ name }) => name === column)?.type;

export function contractFaults(asset: Asset): Problem[] {
  const { build, location } = asset;
  if (!build?.contract) return [];
  const fault = (message: string, fix: string): Problem => ({
    ...location,
    severity: 'fault',
    code: 'broken-contract',
    message,
    fix,
  });
  const faults = build.contract.flatMap(({ name, type }) => {
    if (type === undefined) return [fault(`Column ${name} has no data_type in the contract.`, 'Give it one.')];
    const cast = castOf(asset, name);
    // No warehouse takes a type of one family for a type of another.
    const [promised, given] = [typeFamily(type), typeFamily(cast)];
    if (!promised || !given || promised === given) return [];
    return [fault(`Column ${name} is cast to ${compact(cast)}, but the contract says ${type}.`, 'Make the two agree.')];
  });
  if (build.materialized !== 'incremental' || ['append_new_columns', 'fail'].includes(build.onSchemaChange ?? ''))
    return faults;
  const message = 'An incremental model with a contract needs on_schema_change.';
  return [...faults, fault(message, 'Set it to append_new_columns or fail.')];
}

/**
 * What a contract takes on trust of the columns that its query leaves open. The base's having built shows which they
 * are, and a change must keep them so.
 */
function leftOpen(asset: Asset): string | undefined {
  const { build, definition } = asset;
  const plan = build?.contract && definition.kind === 'query' ? definition.full.plan : undefined;
  const selected = plan === undefined ? [] : plannedShape(plan);
  const open = selected.filter((name) => typeof name !== 'string');
  const promised = asset.shape.filter((name) => typeof name === 'string');
  if (open.length === 0 || promised.length < asset.shape.length) return undefined;
  const keys = [...promised.filter((key) => !selected.includes(key)), ...open.flatMap(({ absent }) => absent)];
  return JSON.stringify([open.length, keys.sort()]);
}

export function openContractGaps(before: Asset, after: Asset): Problem[] {
  const now = leftOpen(after);
  if (now === undefined || now === leftOpen(before)) return [];
  const message = 'Its query has columns that are not known, and they may no longer be the ones in its contract.';
  const fix = 'List the columns in the query, or pass a dbt catalog.json.';
  return [{ ...after.location, severity: 'gap', code: 'contract-changed', message, fix }];
}

/** What a contract newly demands that we cannot check. A column that is new to the model has no data to lose. */
export function contractGaps(before: Asset, after: Asset): Problem[] {
  const [was = [], is = []] = [before.build?.contract, after.build?.contract];
  const kept = is.filter(({ name }) => before.columns.some((column) => column.name === name));
  const doubtful = kept.filter(({ name, type, checks }) => {
    const old = was.find((column) => column.name === name);
    const isTypeSettled = type === old?.type || type === compact(castOf(after, name));
    return !isTypeSettled || checks.some((check) => !old?.checks.includes(check));
  });
  const orderIn = (one: typeof is, other: typeof is): string =>
    one.flatMap(({ name }) => (other.some((column) => column.name === name) ? [name] : [])).join();
  const isReordered = after.build?.materialized !== 'view' && orderIn(was, is) !== orderIn(is, was);
  const [first] = doubtful;
  if (!first && !isReordered) return [];
  const message = first
    ? `The contract sets a new type or constraint on \`${first.name}\`. Callisto cannot tell whether the data meets it.`
    : "The contract puts the table's columns in another order, which matters to whatever reads them by position.";
  return [{ ...after.location, severity: 'gap', code: 'contract-changed', message }];
}
