/** Changes to what production runs. We cannot see the jobs, so each is a gap. */
import { type Asset, isBuilt, isEphemeral, type Problem, type Selector } from '../estate/index.js';

interface Side {
  readonly selectors: readonly Selector[];
  readonly assets: readonly Asset[];
}

interface Changes {
  /** By the id of a model, seed or snapshot that is on both sides. */
  readonly byAsset: Map<string, Problem[]>;
  readonly problems: Problem[];
}

const gap = ({ location }: Selector, message: string): Problem => ({
  ...location,
  severity: 'gap',
  code: 'selector-changed',
  message,
  fix: 'Check that the jobs that run dbt still build what they should.',
});

const titleOf = ({ name, default: isDefault }: Selector): string =>
  `The ${isDefault === true ? 'default ' : ''}selector \`${name}\``;
const runOf = ({ default: isDefault }: Selector): string =>
  isDefault === true ? 'a plain `dbt build`' : 'a job that uses it';

/** Whether it selects an asset: undefined if we cannot tell. No selector selects everything. */
function membership(selector: Selector | undefined): (id: string) => boolean | undefined {
  const selected = new Set(selector?.selects);
  return (id) => !selector || selected.has(id) || (selector.unevaluated?.reads[id] === undefined ? false : undefined);
}

/** The changes in one project, whose `kept` assets are on both sides. */
class ProjectChanges {
  constructor(
    private readonly kept: readonly Asset[],
    private readonly changes: Changes,
  ) {}

  compare(before: readonly Selector[], after: readonly Selector[]): void {
    const named = (selectors: readonly Selector[]) => new Map(selectors.map((selector) => [selector.name, selector]));
    const [old, current] = [named(before), named(after)];
    const say = (selector: Selector, message: string) => this.changes.problems.push(gap(selector, message));
    for (const was of before) {
      if (current.has(was.name)) continue;
      const result = was.default === true ? 'a plain `dbt build` no longer uses it' : 'a job that uses it fails';
      say(was, `${titleOf(was)} is removed, so ${result}.`);
    }
    for (const is of after) {
      const was = old.get(is.name);
      if (was) this.compareMembers(was, is);
      if ((was?.default ?? false) === is.default) continue;
      const title = `The selector \`${is.name}\``;
      if (is.default === true)
        say(is, `${title} is now the default, so a plain \`dbt build\` runs only what it selects.`);
      else if (is.default === false)
        say(is, `${title} is no longer the default, so a plain \`dbt build\` does not use it.`);
      else say(is, `${title} is the default under a new condition, so a plain \`dbt build\` may run other models.`);
    }
    if ([...before, ...after].every((selector) => typeof selector.default === 'boolean'))
      this.compareDefaults(...[before, after].map((side) => side.find((selector) => selector.default)));
  }

  /** A new table that no selector builds is missing when a job builds its reader. */
  checkNewParents(selectors: readonly Selector[], created: readonly Asset[]): void {
    const isBuiltBy = (selector: Selector, { id }: Asset) => selector.selects.includes(id);
    for (const parent of created.filter((asset) => !selectors.some((selector) => isBuiltBy(selector, asset)))) {
      for (const reader of this.kept.filter(({ parents }) => parents.includes(parent.id))) {
        const selector = selectors.find((each) => each.default === true && isBuiltBy(each, reader));
        if (!selector) continue;
        const message = `${titleOf(selector)} selects \`${reader.name}\` but not its new parent \`${parent.name}\`, so ${runOf(selector)} may not find that table.`;
        this.add(reader, gap(selector, message));
      }
    }
  }

  private compareDefaults(was?: Selector, is?: Selector): void {
    const selector = is ?? was;
    if (!selector || was?.name === is?.name) return;
    const cause = is
      ? `The default selector is now \`${is.name}\``
      : `\`${selector.name}\` is no longer the default selector`;
    for (const [asset, selected] of this.flipped(was, is)) {
      const result = selected ? `now builds \`${asset.name}\`` : `leaves \`${asset.name}\` stale`;
      this.add(asset, gap(selector, `${cause}, so a plain \`dbt build\` ${result}.`));
    }
  }

  private compareMembers(was: Selector, is: Selector): void {
    const flipped = this.flipped(was, is);
    for (const [asset, selected] of flipped) {
      const [verb, result] = selected ? ['now selects', 'builds it'] : ['no longer selects', 'leaves it stale'];
      this.add(asset, gap(is, `${titleOf(is)} ${verb} \`${asset.name}\`, so ${runOf(is)} ${result}.`));
    }
    const { reason } = is.unevaluated ?? was.unevaluated ?? {};
    if (reason === undefined) return;
    if (was.unevaluated?.digest !== is.unevaluated?.digest) {
      const message = `${titleOf(is)} is edited, and ${runOf(is)} may build other models. Callisto cannot tell which, as it ${reason}.`;
      this.changes.problems.push(gap(is, message));
      return;
    }
    const [wasIn, isIn] = [membership(was), membership(is)];
    for (const asset of this.kept) {
      const { id, name } = asset;
      const isSame = wasIn(id) === isIn(id) && was.unevaluated?.reads[id] === is.unevaluated?.reads[id];
      if (isSame || flipped.has(asset)) continue;
      const message = `${titleOf(is)} may select other models after this change to \`${name}\`. Callisto cannot tell, as it ${reason}.`;
      if (isRun(asset)) this.add(asset, gap(is, message));
      else this.changes.problems.push(gap(is, message));
    }
  }

  /** The assets that one side is certain to select and the other certain not to, and whether the head does. */
  private flipped(was: Selector | undefined, is: Selector | undefined): Map<Asset, boolean> {
    const [wasIn, isIn] = [membership(was), membership(is)];
    const found = new Map<Asset, boolean>();
    for (const asset of this.kept.filter(isRun)) {
      const selected = isIn(asset.id);
      if (selected !== undefined && wasIn(asset.id) === !selected) found.set(asset, selected);
    }
    return found;
  }

  private add({ id }: Asset, problem: Problem): void {
    if (!this.changes.byAsset.get(id)?.push(problem)) this.changes.byAsset.set(id, [problem]);
  }
}

const isRun = (asset: Asset): boolean => isBuilt(asset) && !isEphemeral(asset);

export function selectorChanges(base: Side, head: Side): Changes {
  const changes: Changes = { byAsset: new Map(), problems: [] };
  if (base.selectors.length + head.selectors.length === 0) return changes;
  const before = new Map(base.assets.map((asset) => [asset.id, asset]));
  const kept = head.assets.filter(({ id }) => before.has(id));
  const dirsOf = ({ assets }: Side) => new Set(assets.flatMap(({ project }) => project ?? []));
  const [baseDirs, headDirs] = [dirsOf(base), dirsOf(head)];
  for (const dir of headDirs) {
    const own = kept.filter(({ project }) => project === dir);
    // A project that moved is known by its assets. A new one has no jobs yet.
    const oldDir = baseDirs.has(dir)
      ? dir
      : own.map(({ id }) => before.get(id)?.project).find((old) => old !== undefined && !headDirs.has(old));
    if (oldDir === undefined) continue;
    const [was, is] = [
      base.selectors.filter(({ project }) => project === oldDir),
      head.selectors.filter(({ project }) => project === dir),
    ];
    // A package's node that two projects share is listed under one of them.
    const seen = new Set([...was, ...is].flatMap((it) => [...it.selects, ...Object.keys(it.unevaluated?.reads ?? {})]));
    const assets = kept.filter(({ id, project }) => project === dir || seen.has(id));
    const project = new ProjectChanges(assets, changes);
    project.compare(was, is);
    project.checkNewParents(
      is,
      head.assets.filter((asset) => !before.has(asset.id) && isRun(asset)),
    );
  }
  return changes;
}
