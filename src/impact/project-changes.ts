/** Changes to what belongs to a whole project: its hooks and functions, and all that we do not analyse. */
import { posix } from 'node:path';
import {
  type Asset,
  assetsById,
  type Estate,
  type Hooks,
  dialectOf,
  isBuilt,
  isEphemeral,
  isGuessed,
  type Location,
  missingFrom,
  type Operation,
  pairedByName,
  type Problem,
  type Production,
  relationOf,
  type Statement,
  type Unanalysed,
} from '../estate/index.js';
import { targetProblems } from './hook-targets.js';
import {
  changedWrites,
  editedHookGaps,
  hookAccessGaps,
  type HookPair,
  NO_HOOKS,
  reachedHookGaps,
  varyingHookGaps,
} from './hooks.js';
import type { ModelEffect } from './impact.js';
import { callsIn } from './indirect.js';
import type { Revision } from './revision.js';
import { selectorChanges } from './selectors.js';
import { bothValues } from './settings.js';
import { targetName } from './statements.js';

export interface UnanalysedChanges {
  /** By asset. */
  readonly gaps: Map<string, Problem[]>;
  /** Those that reach no asset that we know of. */
  readonly problems: Problem[];
}

export function describeChange({ name, why, value }: Unanalysed, was?: Unanalysed, is?: Unanalysed): string {
  const change =
    value !== undefined ? bothValues(was?.value, is?.value) : !was ? 'is new' : !is ? 'is gone' : 'changed';
  return `${name}${value === undefined ? '' : ':'} ${change}. ${why}`;
}

/** How a job may select it, other than by name: `tag:nightly`, `path:models/staging`. */
function selectionCriteria({ tags = [], location, project = '.' }: Asset): string[] {
  const steps = location.file.slice(project === '.' ? 0 : project.length + 1).split('/');
  return [...tags.map((tag) => `tag:${tag}`), ...steps.map((_, last) => `path:${steps.slice(0, last + 1).join('/')}`)];
}

/** A job that selects by a tag or a path starts or stops building a node that gains or loses it. */
function jobGaps(base: Estate, head: Estate, selectedBy: ReadonlyMap<string, Location>): [string, Problem][] {
  const before = assetsById(base);
  return head.assets.flatMap((asset): [string, Problem][] => {
    const [was, is] = [selectionCriteria(before.get(asset.id) ?? asset), selectionCriteria(asset)];
    return [...was, ...is].flatMap((criterion) => {
      const job = was.includes(criterion) === is.includes(criterion) ? undefined : selectedBy.get(criterion);
      const [method, value] = criterion.split(':');
      const message = `It ${is.includes(criterion) ? 'gains' : 'loses'} the ${method} \`${value}\`, by which \`${job?.file}\` selects what to build.`;
      return job ? [[asset.id, { ...asset.location, severity: 'gap', code: 'selector-changed', message }]] : [];
    });
  });
}

/** dbt refuses two nodes with one table only within a project. Between projects, each run replaces the other's rows. */
function sharedTableGaps(base: Estate, head: Estate): [string, Problem][] {
  if (head.projects.length < 2) return [];
  const before = assetsById(base);
  const builders = head.assets.filter((asset) => isBuilt(asset) && !isEphemeral(asset) && !isGuessed(asset.assumed));
  const isNew = (asset: Asset) => {
    const was = before.get(asset.id);
    return !was || was.relation !== asset.relation || isEphemeral(was);
  };
  const keyOf = (asset: Asset) => `${dialectOf(head, asset)} ${relationOf(asset)}`;
  const arrivals = new Map(builders.filter(isNew).map((asset) => [keyOf(asset), asset]));
  return (arrivals.size > 0 ? builders : []).flatMap((asset): [string, Problem][] => {
    const other = arrivals.get(keyOf(asset));
    if (!other || other.project === asset.project) return [];
    const message = `The projects in \`${asset.project}\` and \`${other.project}\` now both build \`${asset.relation}\`.`;
    const fix = 'Give one of them another alias or schema.';
    const gap = { ...other.location, severity: 'gap', code: 'duplicate-relation', message, fix } as const;
    return [asset, other].map(({ id }) => [id, gap]);
  });
}

/** By its old folder, the new one of each project that moves. Where one goes and one comes, it may be renamed too. */
function movedProjects(base: Estate, head: Estate): Map<string, string> {
  const onlyIn = (some: Estate, other: Estate) => missingFrom(some.projects, other.projects, ({ dir }) => dir);
  const [gone, come] = [onlyIn(base, head), onlyIn(head, base)];
  const isAlone = gone.length === 1 && come.length === 1;
  return new Map(
    gone.flatMap((was) => come.filter((is) => isAlone || is.name === was.name).map((is) => [was.dir, is.dir] as const)),
  );
}

/** The base's entries as they are named once their projects have moved. */
function afterMoves(base: Estate, head: Estate, moves: ReadonlyMap<string, string>): Unanalysed[] {
  const files = new Set(head.unanalysed.map(({ file }) => file));
  return base.unanalysed.map((item) => {
    const from = item.reaches && 'project' in item.reaches ? item.reaches.project : '';
    const project = moves.get(from);
    if (project === undefined) return item;
    const moved = posix.join(project, posix.relative(`/${from}`, `/${item.file}`));
    const file = files.has(moved) ? moved : item.file;
    return { ...item, file, name: item.name.replace(item.file, () => file), reaches: { project } };
  });
}

export function unanalysedChanges(base: Estate, head: Estate, selectedBy: Production['selectedBy']): UnanalysedChanges {
  const selected = selectorChanges(base, head);
  const changes: UnanalysedChanges = { gaps: selected.byAsset, problems: selected.problems };
  const add = (id: string, gap: Problem) => changes.gaps.set(id, [...(changes.gaps.get(id) ?? []), gap]);
  for (const [id, gap] of selectedBy?.size ? jobGaps(base, head, selectedBy) : []) add(id, gap);
  for (const [id, gap] of sharedTableGaps(base, head)) add(id, gap);
  const moves = movedProjects(base, head);
  // Every setting of a project that comes or goes would be news otherwise.
  const isKept = (dir: string) =>
    [...moves.values()].includes(dir) ||
    [base, head].every(({ projects }) => projects.some((project) => project.dir === dir));
  for (const { item, was, is } of pairedByName(afterMoves(base, head, moves), head.unanalysed)) {
    const { file, line, counts, reaches, asset } = item;
    if (asset || was?.digest === is?.digest || (counts === 'edit' && !(was && is))) continue;
    if (reaches && 'project' in reaches && !isKept(reaches.project)) continue;
    const message = describeChange(item, was, is);
    const gap: Problem = { file, line, severity: 'gap', code: 'unanalysed-change', message, fix: 'Review it by hand.' };
    const reached = head.assets.filter(
      (each) =>
        reaches &&
        ('project' in reaches ? each.project === reaches.project && isBuilt(each) : reaches.assets.includes(each.id)),
    );
    if (reached.length === 0) changes.problems.push(gap);
    for (const { id } of reached) add(id, gap);
  }
  return changes;
}

function pairOf({ name, file, line }: Operation, was?: Operation, is?: Operation): HookPair {
  const subject = name.charAt(0).toUpperCase() + name.slice(1);
  return { before: was?.hooks ?? NO_HOOKS, after: is?.hooks ?? NO_HOOKS, location: { file, line }, subject };
}

/** What the project's own hooks now do otherwise, and the tables that they write otherwise. */
export function operationChanges(base: Revision, head: Revision): { problems: Problem[]; writes: string[] } {
  const found = pairedByName(base.estate.operations, head.estate.operations).map(({ item, was, is }) => {
    const pair = pairOf(item, was, is);
    const writes = changedWrites(pair, base, head);
    const message = `${pair.subject} may write other data to ${writes.map((target) => `\`${targetName(target)}\``).join(', ')}.`;
    const problems: Problem[] = [
      ...targetProblems(pair, base, head),
      ...(writes.length > 0 ? [{ ...pair.location, severity: 'gap', code: 'hook-changed', message } as const] : []),
      ...editedHookGaps(pair),
      ...reachedHookGaps(pair, base, head),
      ...hookAccessGaps(pair),
    ];
    return { writes, problems: problems.length > 0 || !was ? problems : varyingHookGaps(pair) };
  });
  return { problems: found.flatMap(({ problems }) => problems), writes: found.flatMap(({ writes }) => writes) };
}

interface Definition {
  readonly statements: Statement[];
  readonly location: Location;
}

function definitionsIn({ operations, assets }: Estate): Map<string, Definition> {
  const found = new Map<string, Definition>();
  const add = (hooks: Hooks | undefined, location: Location) => {
    for (const statement of hooks?.statements.filter(({ action }) => action === 'define') ?? []) {
      const { target = '' } = statement;
      if (!found.get(target)?.statements.push(statement)) found.set(target, { statements: [statement], location });
    }
  };
  for (const operation of operations) add(operation.hooks, operation);
  for (const { hooks, location } of assets) add(hooks, location);
  return found;
}

/** The functions that may give something else: they changed, or read a table or call a function that did. */
export function functionChanges(
  base: Estate,
  head: Estate,
  effects: ReadonlyMap<string, ModelEffect>,
): { functions: Set<string>; problems: Problem[] } {
  const [was, is] = [definitionsIn(base), definitionsIn(head)];
  const textOf = (definition?: Definition) =>
    [...new Set(definition?.statements.map(({ text }) => text))].sort().join('\n');
  const edited = [...new Map([...was, ...is])].filter(([name]) => textOf(was.get(name)) !== textOf(is.get(name)));
  const isChanged = (id: string): boolean => {
    const effect = effects.get(id);
    return effect !== undefined && (effect.rows || effect.unknown || effect.values.length + effect.removed.length > 0);
  };
  const reading = [...is].filter(([, { statements }]) => statements.some(({ mentions }) => mentions.some(isChanged)));
  const functions = new Set([...edited, ...reading].map(([name]) => name));
  for (const name of functions) {
    // A body may be a string, so its quotes are taken off.
    const calls = (other: Definition) =>
      callsIn(textOf(other).replace(/\$\w*\$|'/g, ' '), new Set([name]), head.dialect).length > 0;
    for (const [caller, definition] of is) if (calls(definition)) functions.add(caller);
  }
  const problems = edited
    .filter(([name]) => was.has(name))
    .map(([name, { location }]): Problem => {
      const message = `The function \`${name}\` ${is.has(name) ? 'changed' : 'is no longer created'}. Its callers outside dbt are not known.`;
      return { file: location.file, line: location.line, severity: 'gap', code: 'function-changed', message };
    });
  return { functions, problems };
}
