/** Hooks are not analysed. They are rendered for their references, and to see whether dbt could render them. */
import type { Problem } from '../../estate/index.js';
import { BEFORE_RUN, type NodeFacts, type RunFacts } from '../context/facts.js';
import { wordsIn } from '../context/reach.js';
import { quotePolicy } from '../context/relation.js';
import { hasJinja } from '../context/values.js';
import { dataOf, lineOf, listOf, textOf, textsOf } from '../project/data.js';
import { isEphemeral, type Node, type Parsed } from '../project/node.js';
import type { Member, Project } from '../project/project.js';
import { nodeFacts, placeOfMacro } from './node-facts.js';
import { distinctReferences } from './parse.js';
import type { Renderer, Subject } from './renderer.js';

export const PROJECT_HOOKS = ['on-run-start', 'on-run-end'];

/** What dbt gives a project's hooks besides. */
const RUN_RESULTS = ['results', 'schemas', 'database_schemas'];

/** The faults that no answer from the warehouse could mend. */
const CERTAIN = ['undefined-macro', 'invalid-jinja'];

/** Hooks are tried before any node is built. */
const NO_WAREHOUSE: RunFacts = {
  reference: () => undefined,
  relation: () => undefined,
  columns: (id) => ({ id, columns: [], complete: false }),
  graph: () => [],
  compiled: () => undefined,
};

export function hooksOf({ config }: Parsed, key: 'pre-hook' | 'post-hook'): string[] {
  return listOf(config[key]).flatMap((hook) => textOf(hook) ?? textOf(dataOf(hook).sql) ?? []);
}

function hookFaults(
  renderer: Renderer,
  node: Subject,
  facts: NodeFacts,
  hooks: readonly string[],
  lists: readonly string[] = [],
): Problem[] {
  const { issues } = renderer.runOn({
    node,
    key: ['hook faults', hooks],
    mode: 'full',
    facts: { ...NO_WAREHOUSE, ...facts },
    run(render) {
      for (const name of lists) render.setGlobal(name, []);
      const failures = hooks.flatMap((hook) => {
        const outcome = render.attempt(() => render.renderText(hook));
        // After an invented answer, a variable that the real one would have set may be what is undefined.
        const isBlind = render.findings.guessed || [...render.ownQuestions].some((asked) => asked.startsWith('graph:'));
        return 'issue' in outcome && !isBlind ? [outcome.issue] : [];
      });
      return { issues: failures.filter(({ code }) => CERTAIN.includes(code)) };
    },
  });
  return issues.map((issue) => ({ ...issue, ...node.location, message: `A hook fails: ${issue.message}` }));
}

/** dbt counts the references in a node's hooks among its parents. */
export function withHooks(renderer: Renderer, node: Node): Node {
  const hooks = [...hooksOf(node, 'pre-hook'), ...hooksOf(node, 'post-hook')].filter(hasJinja);
  if (hooks.length === 0) return node;
  const facts = nodeFacts(node);
  const { references, uses } = renderer.runOn({
    node,
    key: ['hooks', hooks],
    mode: 'parse',
    facts: { ...BEFORE_RUN, ...facts },
    run(render) {
      for (const hook of hooks) render.attempt(() => render.renderText(hook));
      render.ask('reach', wordsIn(hooks.join(' ')).join(' '));
      return { references: render.findings.references };
    },
  });
  return {
    ...node,
    references: distinctReferences([...node.references, ...references]),
    problems: [...node.problems, ...(isEphemeral(node) ? [] : hookFaults(renderer, node, facts, hooks))],
    uses: [...node.uses, uses],
  };
}

export function projectHookFaults(renderer: Renderer, project: Project, member: Member): Problem[] {
  const { dialect, target } = project.settings;
  return PROJECT_HOOKS.flatMap((key) => {
    const hooks = textsOf(member.settings[key]).filter(hasJinja);
    if (hooks.length === 0) return [];
    const location = { file: member.file, line: lineOf(member.settings[key]) };
    const facts: NodeFacts = {
      self: () => undefined,
      config: () => undefined,
      own: () => ({ database: target.database, schema: target.schema, identifier: key, quoted: quotePolicy(dialect) }),
      place: (id) => placeOfMacro(project, id),
    };
    const subject = { project, member, location, uniqueId: `operation.${member.name}.${key}` };
    return hookFaults(renderer, subject, facts, hooks, RUN_RESULTS);
  });
}
