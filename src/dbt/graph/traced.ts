/**
 * The ways in which one node's work reaches other nodes. Each lookup is told to the tracer, with a digest of all that
 * the nodes found could show, so the work is redone when the lookup would find anything else.
 */
import { digest } from '../cache/digest.js';
import type { Tracer } from '../cache/memo.js';
import type { CompileSettings } from '../inputs.js';
import type { Node, Parsed, Reference } from '../project/node.js';
import type { DbtProject } from '../project/project.js';
import { type RefOrigin, Registry } from './registry.js';
import { type Match, Tables } from './tables.js';

const outwardOf = (node: Parsed & { id?: string }): string =>
  `${node.id} ${node.digests?.outward} ${node.problems.length}`;

const describeFound = (found: Match | string | undefined): string =>
  typeof found === 'object' ? `${outwardOf(found.node)} ${found.isGuess === true}` : (found ?? '');

/** Stands for all that a node is made from, its parents aside. */
export const inputsOf = ({ digests, problems }: Node): string =>
  (digests?.own ?? '') + (problems.length > 0 ? JSON.stringify(problems) : '');

export class TracedRegistry extends Registry {
  /** Equal while every lookup finds the same. */
  readonly epoch: string;
  /** The parents that the work in progress has already been told of. */
  private readonly told = new WeakMap<Node, unknown>();

  /** `yaml` stands for the property files, from which `graph` also shows tests and exposures. */
  constructor(
    private readonly tracer: Tracer,
    projects: readonly DbtProject[],
    nodes: readonly Node[],
    disabled: readonly Parsed[],
    yaml: string,
  ) {
    super(projects, nodes, disabled);
    const names = projects.map(({ root }) => root.name);
    const epoch = (this.epoch = digest([...names, ...[...nodes, ...disabled].map(outwardOf)].join()));
    const whole = digest(epoch + yaml);
    tracer.define('graph', { answer: () => whole });
    tracer.define('node', {
      epoch,
      answer: (id) => {
        const node = this.get(id);
        return node ? outwardOf(node) : '';
      },
    });
    const answers = new Map<string, string>();
    tracer.define('reference', {
      epoch,
      answer: (subject) => {
        let answer = answers.get(subject);
        if (answer !== undefined) return answer;
        const [dir, name, reference] = JSON.parse(subject) as [string, string, Reference];
        const project = projects.find(({ root }) => root.dir === dir);
        const member = project?.members.find((each) => each.name === name);
        answer = project && member ? this.describe({ project, member }, reference) : '';
        answers.set(subject, answer);
        return answer;
      },
    });
  }

  override get nodes(): readonly Node[] {
    this.tracer.note('graph');
    return super.nodes;
  }

  override get(id: string): Node | undefined {
    this.tracer.note('node', id);
    return super.get(id);
  }

  override resolve(origin: RefOrigin, reference: Reference): Node | undefined {
    if (this.tracer.noted)
      this.tracer.note(
        'reference',
        JSON.stringify([origin.project.root.dir, origin.member.name, { ...reference, line: undefined }]),
      );
    return super.resolve(origin, reference);
  }

  override parentsOf(node: Node): readonly Node[] {
    const { noted } = this.tracer;
    if (noted && this.told.get(node) !== noted) {
      this.told.set(node, noted);
      for (const reference of node.references) this.resolve(node, reference);
    }
    return super.parentsOf(node);
  }

  private describe(origin: RefOrigin, reference: Reference): string {
    const target = this.resolve(origin, reference);
    return target ? outwardOf(target) : JSON.stringify(this.check(origin, { ...reference, line: 0 }, ''));
  }
}

export class TracedTables extends Tables {
  constructor(
    private readonly tracer: Tracer,
    private readonly graph: TracedRegistry,
    settings: CompileSettings,
  ) {
    super(graph, settings);
    const { epoch } = graph;
    tracer.define('table', {
      epoch,
      answer: (subject) => {
        const [id = '', fromManifest, ...name] = subject.split('\0');
        const reader = graph.get(id);
        return reader ? describeFound(this.match(reader, name.join('\0'), fromManifest === 'true')) : '';
      },
    });
    tracer.define('builder', {
      epoch,
      answer: (id) => {
        const source = graph.get(id);
        return describeFound(source && this.builderOf(source));
      },
    });
  }

  override match(reader: Node, name: string, fromManifest = false): Match | string {
    const { tracer, graph } = this;
    // A test is read as a copy of its node.
    const original = tracer.unheard(() => graph.get(reader.id));
    const found = tracer.unheard(() => super.match(original ?? reader, name, fromManifest));
    if (original) tracer.note('table', `${reader.id}\0${fromManifest}\0${name}`, describeFound(found));
    else tracer.note('graph');
    return found;
  }

  override builderOf(source: Node): Match | undefined {
    const builder = this.tracer.unheard(() => super.builderOf(source));
    this.tracer.note('builder', source.id, describeFound(builder));
    return builder;
  }
}
