import type { Problem } from '../../estate/index.js';
import { dataOf, flagOf, textOf, type Data } from '../project/data.js';
import { INSTALL_PACKAGES } from '../project/dependencies.js';
import { describeReference, type Node, type Parsed, type PlacedReference, type Reference } from '../project/node.js';
import type { Member, DbtProject } from '../project/project.js';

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

class Index<T> {
  private readonly byProject = new Map<DbtProject, Map<string, { node: Parsed; target: T }[]>>();

  add(node: Parsed, target: T): void {
    if (node.kind === 'test') return;
    const names = this.byProject.get(node.project) ?? new Map<string, { node: Parsed; target: T }[]>();
    const key = node.sourceName === undefined ? node.name : `${node.sourceName}\0${node.name}`;
    this.byProject.set(node.project, names.set(key, [...(names.get(key) ?? []), { node, target }]));
  }

  find({ project, member }: RefOrigin, reference: Reference): T | undefined {
    const named = (place: DbtProject) =>
      (this.byProject.get(place)?.get(keyOf(reference)) ?? []).filter(
        ({ node }) => reference.kind === 'source' || node.version === (reference.version ?? node.latestVersion),
      );
    const candidates = named(project);
    const inPackage = (name: string) => candidates.find(({ node }) => node.member.name === name);
    if (reference.kind === 'ref' && reference.package !== undefined) {
      const upstream = [...this.byProject.keys()].find(({ root }) => root.name === reference.package);
      const isInstalled = project.macros.has(reference.package);
      const found =
        isInstalled || !upstream
          ? inPackage(reference.package)
          : named(upstream).find(({ node }) => node.member === upstream.root);
      return found?.target;
    }
    const flag = dataOf(project.root.settings.flags).require_ref_searches_node_package_before_root;
    const [first, second] = reference.kind === 'ref' && flagOf(flag) ? [member, project.root] : [project.root, member];
    return (inPackage(first.name) ?? inPackage(second.name) ?? candidates[0])?.target;
  }
}

/** Resolves `ref` and `source`, within a project and across the projects of a repository. */
export class Registry {
  readonly nodes: readonly Node[];
  private readonly enabled = new Index<Node>();
  private readonly disabled = new Index<true>();
  private readonly byId: ReadonlyMap<string, Node>;
  private readonly parents = new Map<Node, readonly Node[]>();

  /** `nodes` maps each project's node to the one that stands for it in the estate. */
  constructor(
    private readonly projects: readonly DbtProject[],
    nodes: ReadonlyMap<Node, Node>,
    disabled: readonly Parsed[],
  ) {
    this.nodes = [...new Set(nodes.values())];
    this.byId = new Map(this.nodes.map((node) => [node.id, node]));
    for (const [node, target] of nodes) this.enabled.add(node, target);
    for (const node of disabled) this.disabled.add(node, true);
  }

  get(id: string): Node | undefined {
    return this.byId.get(id);
  }

  resolve(origin: RefOrigin, reference: Reference): Node | undefined {
    return this.enabled.find(origin, reference);
  }

  isDisabled(origin: RefOrigin, reference: Reference): boolean {
    return !this.resolve(origin, reference) && this.disabled.find(origin, reference) === true;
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
    if (this.isDisabled(origin, reference)) {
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
    if (named !== undefined && !isVisible && project.upstreamProjects.includes(named)) {
      const message = `${call} is in the project ${named}, which is not among those analysed.`;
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
