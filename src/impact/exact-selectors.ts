/** Finds the `--select` argument that picks one node and no other. A bare name also picks a folder or a package. */
import {
  type Asset,
  type Estate,
  fileMatcher,
  fqnMatcher,
  hasWildcard,
  impliedMethod,
  isBuilt,
} from '../estate/index.js';

/** One term of an intersection. */
interface Term {
  readonly text: string;
  matches(asset: Asset): boolean;
}

/** dbt splits an argument at spaces and commas, so a wildcard has to stand for them. */
const UNWRITABLE = /[ ,\p{C}]/gu;
const STAND_INS = [
  () => '?',
  // Each excludes all other printable ASCII.
  (char: string) => (char === ',' ? '[!!-+--~]' : '[!!-~]'),
];

const escaped = (text: string, standIn: (char: string) => string): string =>
  text.replace(/[*?[+]/g, '[$&]').replace(UNWRITABLE, standIn);

const isPlain = (value: string): boolean => /^\w[\w.-]*$/.test(value) && impliedMethod(value) === 'fqn';
const wordsOf = (...texts: readonly string[]): string[] => texts.flatMap((text) => text.split(/[./]/));
const isVersioned = ({ name, fqn }: Asset): boolean => name !== fqn?.at(-1);
const inYaml = ({ location }: Asset): boolean => /\.ya?ml$/i.test(location.file);

/** Whether dbt may have nodes that the estate lacks, as those of a package that is not installed. */
export const mayLackNodes = ({ problems }: Estate): boolean =>
  problems.some(({ code }) => /package|yaml|unreadable|abandoned|internal|invalid-project/.test(code));

export class ExactSelectors {
  private readonly nodes: readonly Asset[];
  /** By each word of the name and the file, so that a plain selector is tried on few nodes. */
  private readonly byWord = new Map<string, Asset[]>();
  /** The words that may be in the `fqn` of a test, an exposure, a function and the like. */
  private readonly otherWords: ReadonlySet<string>;
  private readonly rootPackage: string | undefined;
  private readonly incomplete: boolean;

  constructor(
    estate: Estate,
    private readonly project: string,
  ) {
    this.nodes = estate.assets.filter((asset) => isBuilt(asset) && (asset.project ?? '.') === project);
    for (const node of this.nodes) {
      const { fqn = [], location } = node;
      for (const word of new Set(wordsOf(...fqn, location.file, fqn.slice(-2).join('_'))))
        if (!this.byWord.get(word)?.push(node)) this.byWord.set(word, [node]);
    }
    const folderOf = (file: string) => file.slice(0, file.lastIndexOf('/') + 1);
    this.otherWords = new Set([
      ...estate.projects.map(({ name }) => name),
      ...estate.consumers.flatMap(({ id, name, location }) =>
        wordsOf(id.split('.')[1] ?? '', name, folderOf(location.file)),
      ),
      ...estate.unanalysed.flatMap(({ file, asset }) => (asset === undefined ? wordsOf(file) : [])),
    ]);
    this.rootPackage = estate.projects.find(({ dir }) => dir === project)?.name;
    this.incomplete = mayLackNodes(estate);
  }

  /** The plainest selector that picks `asset`, and nothing else but what `allowed` holds. */
  find(asset: Asset, allowed?: ReadonlySet<string>): string | undefined {
    for (const [pool, terms] of this.candidates(asset)) {
      const isStray = (node: Asset) =>
        node !== asset && !allowed?.has(node.id) && terms.every((term) => term.matches(node));
      if (!pool.some(isStray)) return terms.map(({ text }) => text).join(',');
    }
    return undefined;
  }

  /** Intersections that pick `asset`, each with the nodes that it could pick besides. */
  private *candidates(asset: Asset): Generator<[readonly Asset[], Term[]]> {
    const { name, fqn, kind, location } = asset;
    if (!fqn) return;
    const inPackage: Term = { text: `package:${asset.package}`, matches: (node) => node.package === asset.package };
    const ofKind: Term = { text: `resource_type:${kind}`, matches: (node) => node.kind === kind };
    // `package:this` is the root project.
    const packages = asset.package === 'this' ? [{ ...inPackage, text: 'package:thi[s]' }] : [inPackage];
    const scopes = this.incomplete ? [packages] : [[], packages];

    const bare = isPlain(name) && this.byFqn(asset, name);
    if (bare && !this.incomplete && !this.otherWords.has(wordsOf(name)[0] ?? '')) yield [this.near(name), [bare]];

    // dbt looks for a path on the root project's disk, and then takes any package's node of that path.
    const path = this.project === '.' ? location.file : location.file.slice(this.project.length + 1);
    const isInside = this.project === '.' || location.file.startsWith(`${this.project}/`);
    if (asset.package === this.rootPackage && isInside && !inYaml(asset) && /^\w[\w./-]*$/.test(path)) {
      const byPath: Term = { text: `path:${path}`, matches: (node) => `/${node.location.file}/`.includes(`/${path}/`) };
      for (const scope of scopes) yield [this.near(path.replace(/\.\w+$/, '')), [byPath, ...scope]];
    }

    for (const standIn of STAND_INS) {
      const file = escaped(location.file.slice(location.file.lastIndexOf('/') + 1), standIn);
      const matchesFile = fileMatcher(file);
      const inFile: Term = { text: `file:${file}`, matches: (node) => matchesFile(node.location.file) };
      // After a wildcard the pattern must match to the end, so `*.orders` leaves out the folder `orders`.
      const [leaf, whole] = [escaped(name, standIn), escaped(fqn.join('.'), standIn)];
      for (const value of [leaf, whole, `*.${leaf}`]) {
        const term = this.byFqn(asset, value);
        if (!term) continue;
        const pool = this.near(value).filter((node) => term.matches(node));
        for (const last of [[], [inFile]]) for (const scope of scopes) yield [pool, [term, ofKind, ...scope, ...last]];
      }
    }
  }

  /** Undefined if `value` does not pick `asset` itself. */
  private byFqn(asset: Asset, value: string): Term | undefined {
    const matcher = fqnMatcher(value);
    if (!matcher(asset.fqn ?? [], isVersioned(asset))) return undefined;
    return {
      text: isPlain(value) ? value : `fqn:${value}`,
      matches: (node) => matcher(node.fqn ?? [], isVersioned(node)),
    };
  }

  /** At least the nodes that a name or a path could pick. */
  private near(value: string): readonly Asset[] {
    if (hasWildcard(value)) return this.nodes;
    const words = wordsOf(value);
    return [words.at(-1) ?? '', words.slice(-2).join('_')].flatMap((word) => this.byWord.get(word) ?? []);
  }
}
