import { splitOnce } from '../context/facts.js';
import { attributeOf } from '../passes/node-facts.js';
import type { DbtProject } from '../project/project.js';
import type { Registry } from './registry.js';

/** Something in `graph` that is not a node of ours, such as a generic test or an exposure. */
export interface GraphEntry extends Item {
  readonly section: string;
  readonly project: DbtProject;
}

interface Item {
  readonly id: string;
  read(attribute: string): unknown;
}

/** One project's `graph`, an attribute at a time, so that a model which reads names does not depend on the rest. */
export class GraphView {
  private readonly sections = new Map<string, readonly Item[]>();
  private readonly answers = new Map<string, readonly unknown[]>();

  constructor(
    private readonly project: DbtProject,
    private readonly registry: Registry,
    private readonly entries: readonly GraphEntry[],
  ) {}

  answer(path: string): readonly unknown[] {
    let answer = this.answers.get(path);
    if (!answer) {
      const [section, rest] = splitOnce(path, '.');
      const [attribute, only] = splitOnce(rest, '.');
      answer = this.section(section)
        .filter(({ id }) => !only || id === only)
        .map((item) => (attribute ? item.read(attribute) : item.id));
      this.answers.set(path, answer);
    }
    return answer;
  }

  private section(name: string): readonly Item[] {
    let items = this.sections.get(name);
    if (!items) {
      const { project, registry } = this;
      const nodes = registry.nodes
        .filter((node) => node.project === project && (node.kind === 'source' ? 'sources' : 'nodes') === name)
        .map((node) => {
          const parents = () => registry.parentsOf(node).map(({ uniqueId }) => uniqueId);
          return { id: node.uniqueId, read: (attribute: string) => attributeOf(node, attribute, parents) };
        });
      const others = this.entries.filter((entry) => entry.project === project && entry.section === name);
      this.sections.set(name, (items = [...nodes, ...others]));
    }
    return items;
  }
}
