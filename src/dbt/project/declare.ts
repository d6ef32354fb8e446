import { posix } from 'node:path';
import type { Problem } from '../../estate/index.js';
import { scanBlocks } from '../../jinja/index.js';
import { digest, digestOf } from '../cache/digest.js';
import type { Derived, CachedTree } from '../cache/workspace.js';
import type { Layer, Layers, ProjectConfig } from './config.js';
import { dataOf, recordsOf, textOf, type Data } from './data.js';
import { invalidJinja } from './macros.js';
import type { NodeCode, Declared } from './node.js';
import type { PackageFile } from './package.js';
import type { Member, DbtProject } from './project.js';
import { entriesIn, layerOf, namedItems, versionProperties, type PropertyEntry } from './properties.js';

type Kind = Exclude<Declared['kind'], 'source'>;

/** `inputs` stands for the files and the project's config that it is declared from. */
export type Declaration = Declared & { readonly inputs: string };

/** Most nodes are as they were in an earlier revision, and their config is never rendered. */
class LazyLayers implements Layers {
  constructor(private layers: Layers | (() => Layers)) {}

  get before(): Layers['before'] {
    return this.made.before;
  }

  get after(): Layers['after'] {
    return this.made.after;
  }

  private get made(): Layers {
    return typeof this.layers === 'function' ? (this.layers = this.layers()) : this.layers;
  }
}

const SECTIONS = { model: 'models', seed: 'seeds', snapshot: 'snapshots', test: 'data_tests' } as const;
const BESIDE_CONFIG = ['meta', 'access', 'group', 'docs'];
const BESIDE_SOURCE_CONFIG = ['meta', 'tags', 'quoting', 'database', 'schema', 'project', 'dataset', 'catalog'];

const NO_CODE: NodeCode = { kind: 'none' };

const stemOf = (path: string) => posix.parse(path).name;

export function foldersOf(path: string): string[] {
  return path.split('/').slice(0, -1);
}

interface SnapshotBlock {
  readonly name: string;
  readonly text: string;
  readonly line: number;
}

function listSnapshots(text: string): Derived<SnapshotBlock[]> {
  try {
    const blocks = scanBlocks(text, '', ['snapshot']);
    return { value: blocks.map(({ name, body, bodyLine }) => ({ name, text: body, line: bodyLine })) };
  } catch (error) {
    return { issue: invalidJinja(error) };
  }
}

/** Lists a project's models, seeds, snapshots, singular tests and sources, each with its properties. */
export class Declarer {
  private readonly patches = new Map<string, PropertyEntry>();
  /** A second entry is a fault only for a node that exists. */
  private readonly repeats = new Map<PropertyEntry, Problem>();

  constructor(
    private readonly workspace: CachedTree,
    private readonly project: DbtProject,
    private readonly config: ProjectConfig,
    private readonly problems: Problem[],
  ) {}

  async declare(): Promise<Declaration[]> {
    const { members } = this.project;
    for (const member of members) this.collectPatches(member);
    const groups: Declaration[][] = [];
    for (const member of members) {
      const { seeds, tests } = member.contents;
      groups.push(
        this.sources(member),
        seeds.map((file) => this.node('seed', member, file, stemOf(file.path), NO_CODE)),
        await this.snapshots(member),
        this.models(member),
        tests.map((file) => this.node('test', member, file, stemOf(file.path), { kind: 'sql' })),
      );
    }
    return groups.flat();
  }

  private collectPatches(member: Member): void {
    for (const section of Object.values(SECTIONS)) {
      for (const entry of entriesIn(member, section, [])) {
        const key = `${member.name}.${section}.${entry.name}`;
        const other = this.patches.get(key);
        if (!other) this.patches.set(key, entry);
        else {
          const message = `${entry.name} is also described in ${other.location.file}.`;
          const fix = 'Merge the two entries.';
          this.repeats.set(other, { ...entry.location, severity: 'fault', code: 'duplicate-name', message, fix });
        }
      }
    }
  }

  /** dbt also takes a seed described under `models`, and a package's node described by the root project. */
  private patchFor(kind: Kind, member: Member, name: string): PropertyEntry | undefined {
    const own = (section: string) => this.patches.get(`${member.name}.${section}.${name}`);
    if (kind === 'test') return own(SECTIONS.test);
    const { root } = this.project;
    const fromRoot = this.patches.get(`${root.name}.${SECTIONS[kind]}.${name}`);
    const isRootsOwn = () =>
      [root.contents.models, root.contents.seeds].flat().some(({ path }) => stemOf(path) === name);
    return own(SECTIONS[kind]) ?? own(SECTIONS.model) ?? (fromRoot && !isRootsOwn() ? fromRoot : undefined);
  }

  private node(
    kind: Kind,
    member: Member,
    { file, path }: PackageFile,
    name: string,
    code: NodeCode,
    version?: Data,
  ): Declaration {
    const patch = this.patchFor(kind, member, name);
    const repeat = patch && this.repeats.get(patch);
    if (repeat) this.problems.push(repeat);
    const v = textOf(version?.v);
    const inFile = kind === 'snapshot' && !/\.ya?ml$/i.test(path) ? [stemOf(path)] : [];
    const fqn = [member.name, ...foldersOf(path), ...inFile, name, ...(v ? [`v${v}`] : [])];
    const own = (): Layer[] =>
      patch
        ? [patch.data, version ?? {}].map((data) => layerOf(data, patch.member, patch.location.file, BESIDE_CONFIG))
        : [];
    const place = patch ? `${patch.location.line}\0${this.fileKey(patch.location.file)}` : '';
    const line = code.kind === 'inline' ? code.line : 1;
    return {
      kind,
      uniqueId: `${kind}.${member.name}.${name}${v ? `.v${v}` : ''}`,
      name,
      version: v,
      latestVersion: v && patch && latestVersion(patch.data),
      project: this.project,
      member,
      location: { file, line },
      path,
      fqn,
      code,
      properties: patch && version ? versionProperties(patch.data, version) : dataOf(patch?.data),
      propertiesFile: patch?.location.file,
      layers: new LazyLayers(() => this.config.layersFor(member, SECTIONS[kind], fqn, own())),
      inputs: digest(`${this.fileKey(file)}\0${line}\0${place}\0${this.config.keyFor(member, SECTIONS[kind], fqn)}`),
    };
  }

  private fileKey(file: string): string {
    return `${file}\0${this.workspace.contentId(file)}`;
  }

  private models(member: Member): Declaration[] {
    const stems = new Set(member.contents.models.map(({ path }) => stemOf(path)));
    const versions = new Map<string, { name: string; version: Data }>();
    for (const [key, { name, data, location }] of this.patches) {
      if (!data.versions || key !== `${member.name}.models.${name}`) continue;
      for (const version of recordsOf(data.versions)) {
        const v = textOf(version.v);
        const usual = textOf(version.defined_in) ?? `${name}_v${v}`;
        const stem = [usual, ...(v === latestVersion(data) ? [name] : [])].find((candidate) => stems.has(candidate));
        if (stem) versions.set(stem, { name, version });
        else {
          const message = `Version ${v} of ${name} has no file named ${usual}.sql.`;
          this.problems.push({ ...location, severity: 'gap', code: 'missing-version', message });
        }
      }
    }
    return member.contents.models.map((file) => {
      const stem = stemOf(file.path);
      const code = { kind: /\.py$/i.test(file.path) ? 'python' : 'sql' } as const;
      const versioned = versions.get(stem);
      return this.node('model', member, file, versioned?.name ?? stem, code, versioned?.version);
    });
  }

  private async snapshots(member: Member): Promise<Declaration[]> {
    const files = member.contents.snapshots;
    const listed = await this.workspace.derive(
      'snapshots',
      files.map(({ file }) => file),
      listSnapshots,
    );
    const inSql = files.flatMap((file) => {
      const outcome = listed.get(file.file);
      if (outcome && 'value' in outcome) {
        return outcome.value.map(({ name, ...block }) =>
          this.node('snapshot', member, file, name, { kind: 'inline', ...block }),
        );
      }
      // Most snapshots are named after their file. Parsing it as a whole gives that one the file's problem.
      return [this.node('snapshot', member, file, stemOf(file.path), { kind: 'sql' })];
    });
    const inYaml = [...this.patches].flatMap(([key, { name, data, location, path }]) => {
      const relation = textOf(data.relation);
      if (!relation || key !== `${member.name}.snapshots.${name}`) return [];
      const code = { kind: 'inline', text: `select * from {{ ${relation} }}`, line: location.line } as const;
      return [this.node('snapshot', member, { file: location.file, path }, name, code)];
    });
    return [...inSql, ...inYaml];
  }

  private sources(member: Member): Declaration[] {
    const overrides = entriesIn(this.project.root, 'sources', []).filter(({ data }) => data.overrides === member.name);
    const sources = entriesIn(member, 'sources', this.problems).filter(({ data }) => !data.overrides);
    return sources.flatMap((source) => {
      const entries = [source, ...overrides.filter(({ name }) => name === source.name)];
      const shared = entries.map((entry) =>
        layerOf(entry.data, entry.member, entry.location.file, BESIDE_SOURCE_CONFIG),
      );
      const tables = namedItems(source.data, 'tables', member, source.location.file, this.problems);
      const folders = [member.name, ...foldersOf(source.path), source.name];
      const key = digestOf(
        entries.map(({ location }) => [this.fileKey(location.file), location.line]),
        shared,
      );
      return tables.map(({ name, data, location }, index): Declaration => {
        const override = recordsOf(entries[1]?.data.tables).find((table) => table.name === name);
        const properties = override ? { ...data, ...override } : data;
        const fqn = [...folders, name];
        const own = () => layerOf(properties, member, location.file, ['meta', 'tags', 'quoting', 'identifier']);
        return {
          kind: 'source',
          uniqueId: `source.${member.name}.${source.name}.${name}`,
          name,
          sourceName: source.name,
          project: this.project,
          member,
          location,
          path: source.path,
          fqn,
          code: NO_CODE,
          properties,
          propertiesFile: location.file,
          layers: new LazyLayers(() => this.config.layersFor(member, 'sources', fqn, [...shared, own()])),
          inputs: `${key}${index} ${this.config.keyFor(member, 'sources', fqn)}`,
        };
      });
    });
  }
}

function latestVersion(model: Data): string | undefined {
  const versions = recordsOf(model.versions).flatMap((version) => textOf(version.v) ?? []);
  return textOf(model.latest_version) ?? versions.sort((a, b) => Number(a) - Number(b) || (a < b ? -1 : 1)).at(-1);
}
