/** Reads each project's selectors.yml. */
import { isBuilt, type Problem, type Selector } from '../../estate/index.js';
import { digestOf } from '../cache/digest.js';
import type { CachedTree } from '../cache/workspace.js';
import type { ProjectOutline } from '../outline.js';
import { entriesOf, isData, lineOf, wholeFloat, type Data } from '../project/data.js';
import { joinPath } from '../project/find.js';
import type { DbtProject } from '../project/project.js';
import { readYamlFile } from '../project/yaml.js';
import {
  InvalidDefinition,
  isTemplated,
  parseDefinition,
  type Criterion,
  type SelectorDefinition,
} from './definition.js';
import { Evaluator, readBy, type Selection } from './evaluate.js';
import { selectionGraph, type Selectable } from './graph.js';

interface Written extends Pick<Selector, 'name' | 'location' | 'default'> {
  readonly definition: SelectorDefinition;
}

const FIX = 'dbt runs no command until selectors.yml is valid. Each selector needs a `name` and a `definition`.';

const strayKey = (data: Data, allowed: readonly string[]): string | undefined =>
  entriesOf(data).find(([key]) => !allowed.includes(key))?.[0];

function parseSelector(
  item: Data,
  earlier: ReadonlyMap<string, SelectorDefinition>,
): Pick<Written, 'default' | 'definition'> {
  const { default: isDefault = false, description = '' } = item;
  const stray = strayKey(item, ['name', 'definition', 'description', 'default']);
  if (stray !== undefined) throw new InvalidDefinition(`has the unknown key \`${stray}\``);
  if (typeof description !== 'string') throw new InvalidDefinition('has a `description` that is not text');
  if (typeof isDefault !== 'boolean' && !isTemplated(isDefault))
    throw new InvalidDefinition('has a `default` that is neither true nor false');
  if (!('definition' in item)) throw new InvalidDefinition('has no `definition`');
  return { default: isDefault, definition: parseDefinition(item.definition, earlier) };
}

function parseFile(data: Data, file: string, project: DbtProject, problems: Problem[]): Written[] {
  const refuse = (line: number, message: string, fix = FIX): [] => {
    problems.push({ severity: 'fault', code: 'invalid-selector', file, line, message, fix });
    return [];
  };
  if (entriesOf(data).length === 0) return [];
  const stray = strayKey(data, ['selectors', 'version']);
  if (stray !== undefined) refuse(1, `selectors.yml has the unknown key \`${stray}\`.`, 'Remove it.');
  const { version = 2 } = data;
  if (!Number.isInteger(wholeFloat(version) ?? version) && !isTemplated(version))
    refuse(1, 'The `version` of selectors.yml is not a whole number.', 'Write `version: 2`, or remove it.');
  if (!Array.isArray(data.selectors)) return refuse(1, 'selectors.yml has no list named `selectors`.');

  const definitions = new Map<string, SelectorDefinition>();
  const written = data.selectors.flatMap((item: unknown): Written[] => {
    const location = { file, line: lineOf(item) };
    if (!isData(item) || typeof item.name !== 'string') return refuse(location.line, 'A selector has no name.');
    // Jinja is rendered only for its faults: another target or command line gives it other values.
    const rendering: Problem[] = [];
    project.jinja.render(item, location, rendering);
    problems.push(...rendering.filter(({ severity }) => severity === 'fault'));
    try {
      const selector = { name: item.name, location, ...parseSelector(item, definitions) };
      definitions.set(item.name, selector.definition);
      return [selector];
    } catch (error) {
      if (!(error instanceof InvalidDefinition)) throw error;
      const fix = 'Correct it, as dbt runs no command until then.';
      return refuse(location.line, `The selector \`${item.name}\` ${error.message}.`, fix);
    }
  });
  const [first, second] = written.filter((selector) => selector.default === true);
  if (first && second) {
    const message = `The selectors \`${first.name}\` and \`${second.name}\` are both the default.`;
    refuse(second.location.line, message, 'Keep `default: true` on one of them.');
  }
  // Of two with one name, dbt keeps the later.
  return [...new Map(written.map((selector) => [selector.name, selector])).values()];
}

const ASSETS = ['model', 'seed', 'snapshot', 'source'] as const;
const kindOf = (node: Selectable) => ASSETS.find((kind) => kind === node.kind);

const reasonFor = ({ templated, method }: Criterion): string => (templated ? 'uses Jinja' : `uses \`${method}:\``);

function outcome(
  { members, open }: Selection,
  { digest }: SelectorDefinition,
  nodes: readonly Selectable[],
): Pick<Selector, 'selects' | 'unevaluated'> {
  const selects: string[] = [];
  const reads: Record<string, string> = {};
  // Through a graph operator, what is read in one node decides on others.
  const spreading = [...open].filter((it) => it.templated && (it.parents + it.children > 0 || it.childrensParents));
  for (const node of nodes) {
    const kind = kindOf(node);
    if (!kind) continue;
    const member = isBuilt({ kind }) ? members.get(node.id) : undefined;
    if (member === true) selects.push(node.id);
    if (spreading.length > 0)
      reads[node.id] = digestOf(member, node.parents.toSorted(), spreading.map((it) => readBy(it, node)).sort());
    else if (typeof member === 'string') reads[node.id] = member;
  }
  const [first] = open;
  return { selects, ...(first && { unevaluated: { reason: reasonFor(first), digest, reads } }) };
}

/** What each named selector selects, and what dbt would refuse in the file. */
export async function readSelectors(
  workspace: CachedTree,
  outline: ProjectOutline,
): Promise<{ selectors: Selector[]; problems: Problem[] }> {
  const selectors: Selector[] = [];
  const problems: Problem[] = [];
  for (const project of outline.projects) {
    const file = joinPath(project.root.dir, 'selectors.yml');
    if (!workspace.has(file)) continue;
    const read = await readYamlFile(workspace, file);
    if ('issue' in read) {
      problems.push({ ...read.issue, file });
      continue;
    }
    const graph = selectionGraph(workspace, outline, project);
    const evaluator = new Evaluator(graph);
    workspace.workOn(file, () => {
      for (const { definition, ...selector } of parseFile(read.value, file, project, problems)) {
        const selection = evaluator.select(definition);
        selectors.push({ project: project.root.dir, ...selector, ...outcome(selection, definition, graph.nodes) });
      }
    });
  }
  return { selectors, problems };
}
