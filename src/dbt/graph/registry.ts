import { type Problem, STATE_TARGET } from '../../estate/index.js';
import { dataOf, flagOf, textOf, type Data } from '../project/data.js';
import { INSTALL_PACKAGES } from '../project/dependencies.js';
import { describeReference, type Node, type Parsed, type PlacedReference, type Reference } from '../project/node.js';
import type { Member, DbtProject } from '../project/project.js';
import { mayBeEnabled } from './assumed.js';

/** Where a reference is made. */
export interface RefOrigin {
  readonly project: DbtProject;
  readonly member: Member;
  /** Absent for what belongs to no group, such as an exposure. */
  readonly config?: Data;
}

/** Popular packages that hold macros alone, so that their absence explains no missing model. */
const MACROS_ONLY =
  /^(dbt_)?(utils|codegen|audit_helper|expectations|date|external_tables|spark_utils|fivetran_utils)$/;

function keyOf(reference: Reference): string {
  return reference.kind === 'source' ? `${reference.source}\0${reference.name}` : reference.name;
}

class Index<T extends Parsed> {
  private readonly byProject = new Map<DbtProject, Map<string, T[]>>();

  constructor(nodes: readonly T[]) {
    for (const node of nodes) {
      if (node.kind === 'test') continue;
      let names = this.byProject.get(node.project);
      if (!names) this.byProject.set(node.project, (names = new Map<string, T[]>()));
      const key = node.sourceName === undefined ? node.name : `${node.sourceName}\0${node.name}`;
      if (!names.get(key)?.push(node)) names.set(key, [node]);
    }
  }

  find({ project, member }: RefOrigin, reference: Reference): T | undefined {
    const named = (place: DbtProject) =>
      (this.byProject.get(place)?.get(keyOf(reference)) ?? []).filter(
        (node) => reference.kind === 'source' || node.version === (reference.version ?? node.latestVersion),
      );
    const candidates = named(project);
    const inPackage = (name: string) => candidates.find((node) => node.member.name === name);
    const ownOf = (upstream: DbtProject) => named(upstream).find((node) => node.member === upstream.root);
    if (reference.kind === 'ref' && reference.package !== undefined) {
      const upstream = [...this.byProject.keys()].find(({ root }) => root.name === reference.package);
      return project.macros.has(reference.package) || !upstream ? inPackage(reference.package) : ownOf(upstream);
    }
    const flag = dataOf(project.root.settings.flags).require_ref_searches_node_package_before_root;
    const [first, second] = reference.kind === 'ref' && flagOf(flag) ? [member, project.root] : [project.root, member];
    const found = inPackage(first.name) ?? inPackage(second.name) ?? candidates[0];
    if (found || reference.kind === 'source') return found;
    // dbt-loom adds other projects' models to this one's, so a bare name finds them too.
    const woven = [...this.byProject.keys()].filter(({ root }) => project.loomProjects.includes(root.name));
    return woven.map(ownOf).find(Boolean);
  }
}

/** Resolves `ref` and `source`, within a project and across the projects of a repository. traced.ts hears each lookup. */
export class Registry {
  private readonly enabled: Index<Node>;
  private readonly disabled: Index<Parsed>;
  private readonly byId: ReadonlyMap<string, Node>;
  private readonly parents = new Map<Node, readonly Node[]>();

  constructor(
    private readonly projects: readonly DbtProject[],
    private readonly all: readonly Node[],
    disabled: readonly Parsed[],
  ) {
    this.byId = new Map(all.map((node) => [node.id, node]));
    this.enabled = new Index(all);
    this.disabled = new Index(disabled);
  }

  get nodes(): readonly Node[] {
    return this.all;
  }

  get(id: string): Node | undefined {
    return this.byId.get(id);
  }

  resolve(origin: RefOrigin, reference: Reference): Node | undefined {
    return this.enabled.find(origin, reference);
  }

  isDisabled(origin: RefOrigin, reference: Reference): boolean {
    return !this.resolve(origin, reference) && this.disabled.find(origin, reference) !== undefined;
  }

  parentsOf(node: Node): readonly Node[] {
    let parents = this.parents.get(node);
    if (!parents) {
      parents = [...new Set(node.references.flatMap((reference) => this.resolve(node, reference) ?? []))];
      this.parents.set(node, parents);
    }
    return parents;
  }

  /** What is wrong with a reference that a model or consumer in `file` makes. */
  check(origin: RefOrigin, reference: PlacedReference, file: string): Problem[] {
    const target = this.resolve(origin, reference);
    const problem = target ? accessProblem(origin, reference, target) : this.explainDangling(origin, reference);
    return problem ? [{ ...problem, file, line: reference.line }] : [];
  }

  private explainDangling(origin: RefOrigin, reference: Reference): Unplaced {
    const call = describeReference(reference);
    const { project } = origin;
    const disabled = this.disabled.find(origin, reference);
    if (disabled && mayBeEnabled(disabled)) {
      const message = `${call} is disabled under the target that is assumed, and may not be under production's.`;
      return { severity: 'gap', code: 'assumed-target', message, fix: STATE_TARGET };
    }
    if (disabled) {
      return {
        severity: 'fault',
        code: 'missing-ref',
        message: `${call} is disabled.`,
        fix: 'Enable it, or stop reading it.',
      };
    }
    const named = reference.kind === 'ref' ? reference.package : undefined;
    const isVisible =
      named !== undefined && (project.macros.has(named) || this.projects.some(({ root }) => root.name === named));
    const unseen = project.loomProjects.filter((name) => !this.projects.some(({ root }) => root.name === name));
    const isUpstream = named !== undefined && project.upstreamProjects.includes(named);
    if (reference.kind === 'ref' && !isVisible && (isUpstream || unseen.length > 0)) {
      const where = isUpstream ? `is in the project ${named}` : `may be in the project ${named ?? unseen.join(' or ')}`;
      const message = `${call} ${where}, which is not among those analysed.`;
      return { severity: 'gap', code: 'missing-project', message, fix: 'Analyse a folder that holds both projects.' };
    }
    const packages = isVisible ? [] : project.missingPackages.filter(({ name }) => !MACROS_ONLY.test(name));
    if (packages.length > 0) {
      const message = `${call} may be in ${packages.map(({ source }) => source).join(' or ')}, which is not installed.`;
      return { severity: 'gap', code: 'missing-package', message, fix: INSTALL_PACKAGES };
    }
    if (project.unreadProperties.length > 0 && (reference.kind === 'source' || reference.version)) {
      const message = `${call} may be declared in a YAML file that could not be read.`;
      return {
        severity: 'gap',
        code: 'unread-properties',
        message,
        fix: `Correct ${project.unreadProperties.join(', ')}.`,
      };
    }
    const fix =
      reference.kind === 'source'
        ? 'Check the spelling, or declare the table.'
        : 'Check the spelling, or restore the model.';
    return { severity: 'fault', code: 'missing-ref', message: `${call} does not exist.`, fix };
  }
}

type Unplaced = Omit<Problem, 'file' | 'line'>;

function accessProblem({ project, config }: RefOrigin, reference: Reference, target: Node): Unplaced | undefined {
  const group = textOf(target.config.group);
  const isPrivate = target.kind === 'model' && target.config.access === 'private' && group !== undefined;
  if (isPrivate && config && textOf(config.group) !== group && project.unreadProperties.length === 0) {
    const message = `${describeReference(reference)} is private to the group ${group}.`;
    return {
      severity: 'fault',
      code: 'ref-access',
      message,
      fix: 'Join that group, or set `access: protected` on it.',
    };
  }
  const isForeign = !project.macros.has(target.member.name);
  if (!isForeign || textOf(target.config.access) === 'public') return undefined;
  const message = `${describeReference(reference)} belongs to another project and is not public.`;
  return { severity: 'fault', code: 'ref-access', message, fix: 'Set `access: public` on it.' };
}
