import type { Problem } from '../../estate/index.js';
import { toText } from '../../jinja/index.js';
import type { Issue } from '../cache/workspace.js';
import { BEFORE_RUN } from '../context/facts.js';
import { quotePolicy } from '../context/relation.js';
import type { Render } from '../context/render.js';
import { toValue } from '../context/values.js';
import { dataOf, textOf } from '../project/data.js';
import { type Node, nodeOf, type Parsed, type RelationName } from '../project/node.js';
import { idIn } from '../project/project.js';
import { withHooks } from './hooks.js';
import { nodeFacts } from './node-facts.js';
import { unnamed } from './parse.js';
import type { Renderer } from './renderer.js';

export const NAME_PARTS = ['database', 'schema', 'alias'] as const;
export const NAMING_MACROS = NAME_PARTS.map((component) => `generate_${component}_name`);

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
  const names = NAME_PARTS.map((component) => {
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
    NAMING_MACROS.map((macro) => project.macros.get(name)?.get(macro)).find(Boolean);
  const owner = overrides(member) ? member : project.root;
  const facts = { ...BEFORE_RUN, ...nodeFacts(view) };
  const { names, issues } = renderer.runOn({
    node,
    key: ['names'],
    mode: 'parse',
    strict: true,
    isCheap: true,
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

/** Gives a node its relation. What makes a name uncertain goes to `problems`, as it costs no lineage. */
export function nameNode(renderer: Renderer, node: Parsed, problems: Problem[]): Node {
  for (const layer of [...node.layers.before, ...node.layers.after]) problems.push(...layer.nameProblems);
  const id = idIn(node.member, node.uniqueId);
  switch (node.kind) {
    case 'source':
      return nodeOf(node, node, { id, relation: sourceRelation(node) });
    case 'test':
      return nodeOf(node, node, { id, relation: unnamed(node, node.config).relation });
    default:
      return withHooks(renderer, nodeOf(node, node, { id, relation: generatedRelation(renderer, node, problems) }));
  }
}
