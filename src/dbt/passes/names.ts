import type { Problem } from '../../estate/index.js';
import { toText } from '../../jinja/index.js';
import type { Issue } from '../cache/workspace.js';
import { BEFORE_RUN } from '../context/facts.js';
import { wordsIn } from '../context/reach.js';
import { quotePolicy } from '../context/relation.js';
import type { Render } from '../context/render.js';
import { hasJinja, toValue } from '../context/values.js';
import { dataOf, listOf, textOf } from '../project/data.js';
import type { Node, Parsed, RelationName } from '../project/node.js';
import { nodeFacts } from './node-facts.js';
import { distinctReferences, unnamed } from './parse.js';
import type { Renderer } from './renderer.js';

const COMPONENTS = ['database', 'schema', 'alias'] as const;

function sourceRelation({ config, name, sourceName, project: { settings } }: Parsed): RelationName {
  return {
    database: textOf(config.database)?.trim() ?? settings.target.database,
    schema: textOf(config.schema)?.trim() ?? sourceName ?? null,
    identifier: textOf(config.identifier)?.trim() ?? name,
    // Sources ignore the project's quoting.
    quoted: quotePolicy(settings.dialect, dataOf(config.quoting)),
  };
}

function generateNames(render: Render): { names: (string | null)[]; issues: Issue[] } {
  const failures: Issue[] = [];
  const names = COMPONENTS.map((component) => {
    const outcome = render.attempt(() => {
      const macro = render.global(`generate_${component}_name`) ?? null;
      const name = render.session.call(macro, [
        toValue(render.ask('config', component)),
        render.builtin('model') ?? null,
      ]);
      return name === null ? '' : toText(name).trim();
    });
    if ('value' in outcome) return outcome.value;
    failures.push(outcome.issue);
    return null;
  });
  return { names, issues: [...render.findings.issues, ...failures] };
}

/** A package that defines its own `generate_*_name` macros names its own nodes. */
function generatedRelation(renderer: Renderer, node: Parsed, problems: Problem[]): RelationName {
  const { project, member, config } = node;
  const view = unnamed(node, config);
  const overrides = ({ name }: { name: string }) =>
    COMPONENTS.map((component) => project.macros.get(name)?.get(`generate_${component}_name`)).find(Boolean);
  const owner = overrides(member) ? member : project.root;
  const facts = { ...BEFORE_RUN, ...nodeFacts(view) };
  const { names, issues } = renderer.runOn({
    node,
    key: ['names'],
    mode: 'parse',
    facts,
    member: owner,
    run: generateNames,
  });
  const { file, line } = overrides(owner) ?? { file: owner.file, line: 1 };
  problems.push(...issues.map((issue) => ({ ...issue, file, line })));
  const [database, schema, alias] = names;
  const fixed = (key: string) => (node.kind === 'snapshot' ? textOf(config[key]) : undefined);
  return {
    database: fixed('target_database') ?? ((database ?? view.relation.database) || null),
    schema: fixed('target_schema') ?? (schema || view.relation.schema),
    identifier: alias || node.name,
    quoted: quotePolicy(project.settings.dialect, project.quoting, dataOf(config.quoting)),
  };
}

export function hooksOf({ config }: Parsed, key: 'pre-hook' | 'post-hook'): string[] {
  return listOf(config[key]).flatMap((hook) => textOf(hook) ?? textOf(dataOf(hook).sql) ?? []);
}

/** dbt counts the references in a node's hooks among its parents. */
function withHooks(renderer: Renderer, node: Node): Node {
  const hooks = [...hooksOf(node, 'pre-hook'), ...hooksOf(node, 'post-hook')].filter(hasJinja);
  if (hooks.length === 0) return node;
  const { references, uses } = renderer.runOn({
    node,
    key: ['hooks', hooks],
    mode: 'parse',
    facts: { ...BEFORE_RUN, ...nodeFacts(node) },
    run(render) {
      // Hooks are not analysed, so one that does not render takes nothing from the node's lineage.
      for (const hook of hooks) render.attempt(() => render.renderText(hook));
      render.ask('reach', wordsIn(hooks.join(' ')).join(' '));
      return { references: render.findings.references };
    },
  });
  return { ...node, references: distinctReferences([...node.references, ...references]), uses: [...node.uses, uses] };
}

/** Gives a node its relation. What makes a name uncertain goes to `problems`, as it costs no lineage. */
export function nameNode(renderer: Renderer, node: Parsed, problems: Problem[]): Node {
  for (const layer of [...node.layers.before, ...node.layers.after]) problems.push(...layer.nameProblems);
  const id = node.uniqueId;
  switch (node.kind) {
    case 'source':
      return { id, relation: sourceRelation(node), ...node };
    case 'test':
      return { id, relation: unnamed(node, node.config).relation, ...node };
    default:
      return withHooks(renderer, { id, relation: generatedRelation(renderer, node, problems), ...node });
  }
}
