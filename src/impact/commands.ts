/** The `dbt build` commands that build some nodes and no others, parents first. */
import { type Asset, type Estate, inputsOf, isBuilt, isEphemeral } from '../estate/index.js';
import { ExactSelectors, mayLackNodes } from './exact-selectors.js';

export interface Commands {
  readonly commands: readonly string[];
  /** The nodes that no selector tells from others. With any, there are no commands. */
  readonly unselectable?: readonly string[];
}

/** What one command builds. */
interface Batch {
  readonly project: string;
  readonly fullRefresh: boolean;
  readonly assets: readonly Asset[];
}

/** Beyond this, what only follows a refresh goes in a plain command, where `+` can shorten it. */
const MAX_NAMED = 20;

const projectOf = ({ project }: Asset): string => project ?? '.';
const idsOf = (assets: readonly Asset[]): Set<string> => new Set(assets.map(({ id }) => id));

/** Its template did not render, so its config and references are only partly known. */
const isUnread = ({ definition, location }: Asset): boolean =>
  definition.kind === 'opaque' && !/\.py$/i.test(location.file);

/** Whether `--full-refresh` is known to cost it no rows. A custom materialisation may keep history too. */
function ignoresRefresh(asset: Asset): boolean {
  const { kind, build, untaken } = asset;
  if (kind !== 'model') return true;
  if (isUnread(asset) || untaken) return false;
  return build?.fullRefresh !== undefined || ['table', 'view'].includes(build?.materialized ?? '');
}

/** Cuts the work into commands, as each has one project, and `--full-refresh` for all of its nodes or none. */
class Schedule {
  private readonly pending: Set<Asset>;
  /** The chosen nodes and all that follows them. */
  private readonly all: readonly Asset[];
  /** The inputs that dbt does not know to build first, such as a table that is named in SQL. */
  private readonly unordered = new Map<Asset, string[]>();

  constructor(
    assets: readonly Asset[],
    chosen: readonly Asset[],
    private readonly refreshed: ReadonlySet<string>,
  ) {
    this.pending = new Set(chosen);
    const reached = idsOf(chosen);
    for (const asset of assets) if (inputsOf(asset).some((id) => reached.has(id))) reached.add(asset.id);
    this.all = assets.filter(({ id }) => reached.has(id));
    const byId = new Map(assets.map((asset) => [asset.id, asset]));
    for (const asset of this.all) {
      const named = asset.namedTables.filter((id) => byId.get(id)?.kind !== 'table');
      if (named.length === 0) continue;
      const ancestors = new Set([asset.id]);
      for (const id of ancestors) for (const parent of byId.get(id)?.parents ?? []) ancestors.add(parent);
      this.unordered.set(
        asset,
        named.filter((id) => !ancestors.has(id)),
      );
    }
  }

  *batches(): Generator<Batch> {
    while (this.pending.size > 0) {
      const left = [...this.pending];
      const options = [...new Set(left.map(projectOf))].map((project) => {
        const own = left.filter((asset) => projectOf(asset) === project);
        const batch = this.next(project, own);
        return { batch, finishes: batch.assets.length === own.length };
      });
      const option = options.find(({ finishes }) => finishes) ?? options.find(({ batch }) => batch.assets.length > 0);
      if (!option) throw new Error('No node is ready to be built.');
      for (const asset of option.batch.assets) this.pending.delete(asset);
      yield option.batch;
    }
  }

  private next(project: string, own: readonly Asset[]): Batch {
    const needsRefresh = ({ id }: Asset): boolean => this.refreshed.has(id);
    const ready = this.ready(own.filter((asset) => needsRefresh(asset) || ignoresRefresh(asset)));
    if (!ready.some(needsRefresh))
      return { project, fullRefresh: false, assets: this.ready(own.filter((asset) => !needsRefresh(asset))) };
    if (ready.length === own.length && ready.length <= MAX_NAMED) return { project, fullRefresh: true, assets: ready };
    const needed = idsOf(ready.filter(needsRefresh));
    for (const asset of this.all.toReversed())
      if (needed.has(asset.id)) for (const input of inputsOf(asset)) needed.add(input);
    return { project, fullRefresh: true, assets: ready.filter(({ id }) => needed.has(id)) };
  }

  /** Those of `wanted` that one command can build now. Order passes through nodes that are not built. */
  private ready(wanted: readonly Asset[]): Asset[] {
    const ids = idsOf(wanted);
    const [now, later] = [new Set<string>(), new Set<string>()];
    for (const asset of this.all) {
      const inputs = inputsOf(asset);
      const waits = inputs.some((id) => later.has(id)) || this.unordered.get(asset)?.some((id) => now.has(id));
      if (waits || (this.pending.has(asset) && !ids.has(asset.id))) later.add(asset.id);
      else if (ids.has(asset.id) || inputs.some((id) => now.has(id))) now.add(asset.id);
    }
    return wanted.filter(({ id }) => now.has(id));
  }
}

/** The nodes that have children, and whose descendants are all among `ids` for certain. */
function closedUnder(ids: ReadonlySet<string>, estate: Estate): Set<string> {
  const isOutside = (asset: Asset): boolean => isBuilt(asset) && !ids.has(asset.id);
  const mayHideParents = (asset: Asset): boolean =>
    isUnread(asset) ||
    asset.problems.some(({ code }) => /^(unsupported-jinja|unread-\w+|missing-(package|var|env-var))$/.test(code));
  // A function can lie between two models, and the estate has no edge for that.
  const hasFunctionEdges = estate.operations.some(({ hooks }) =>
    hooks.statements.some(({ action, mentions }) => action === 'define' && mentions.length > 0),
  );
  if (
    hasFunctionEdges ||
    mayLackNodes(estate) ||
    estate.assets.some((asset) => isOutside(asset) && mayHideParents(asset))
  )
    return new Set();
  const [hasOutsider, hasChild] = [new Set<string>(), new Set<string>()];
  for (const asset of estate.assets.toReversed()) {
    const outside = hasOutsider.has(asset.id) || (isOutside(asset) && !isEphemeral(asset));
    for (const parent of asset.parents) (outside ? hasOutsider : hasChild).add(parent);
  }
  return new Set([...hasChild].filter((id) => !hasOutsider.has(id)));
}

/** A refresh names every node: `+` would also wipe a child that another branch or target adds. */
function selection({ assets, fullRefresh }: Batch, estate: Estate, selectors: ExactSelectors) {
  const ids = idsOf(assets);
  const closed = fullRefresh ? new Set<string>() : closedUnder(ids, estate);
  const covered = new Set<string>();
  const words = new Set<string>();
  const unselectable: string[] = [];
  for (const asset of estate.assets) {
    if (asset.parents.some((parent) => covered.has(parent))) covered.add(asset.id);
    if (covered.has(asset.id) || !ids.has(asset.id)) continue;
    const exact = selectors.find(asset);
    const word = exact ?? selectors.find(asset, ids);
    if (word === undefined) unselectable.push(asset.name);
    // In an intersection, `+` binds to one term.
    else if (exact && !exact.includes(',') && closed.has(asset.id)) {
      covered.add(asset.id);
      words.add(`${word}+`);
    } else words.add(word);
  }
  return { words: [...words], unselectable };
}

/** One word of a POSIX shell, whatever a pull request has put in a name. */
const shellWord = (word: string): string => (/^[\w./+:,-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** `chosen` is in the estate's order. Those in `refreshed` get `--full-refresh`, and no other that keeps rows does. */
export function buildCommands(estate: Estate, chosen: readonly Asset[], refreshed: ReadonlySet<string>): Commands {
  if (chosen.length === 0) return { commands: [] };
  const selectorsByProject = new Map<string, ExactSelectors>();
  const tests = estate.consumers.filter(({ kind, reads }) => kind === 'test' && reads.length > 1);
  const unbuilt = idsOf(chosen);
  const commands: string[] = [];
  const unselectable: string[] = [];
  for (const batch of new Schedule(estate.assets, chosen, refreshed).batches()) {
    const { project, assets, fullRefresh } = batch;
    const selectors = selectorsByProject.get(project) ?? new ExactSelectors(estate, project);
    selectorsByProject.set(project, selectors);
    const selected = selection(batch, estate, selectors);
    unselectable.push(...selected.unselectable);
    const ids = idsOf(assets);
    for (const id of ids) unbuilt.delete(id);
    // By default dbt runs a test with any one of its parents, though a later command has yet to build another.
    const testsTooSoon = tests.some(
      ({ reads }) => reads.some(({ asset }) => ids.has(asset)) && reads.some(({ asset }) => unbuilt.has(asset)),
    );
    const words = [
      ...(project === '.' ? [] : ['--project-dir', `./${project}`]),
      ...['--select', ...selected.words],
      ...(testsTooSoon ? ['--indirect-selection', 'buildable'] : []),
      ...(fullRefresh ? ['--full-refresh'] : []),
    ];
    commands.push(`dbt build ${words.map(shellWord).join(' ')}`);
  }
  return unselectable.length > 0 ? { commands: [], unselectable } : { commands };
}
