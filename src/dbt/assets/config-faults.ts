/** Settings that dbt refuses, whatever the query. */
import type { Problem } from '../../estate/index.js';
import { materializationOf } from '../passes/node-facts.js';
import { flagOf, textOf } from '../project/data.js';
import { isEphemeral, type Node } from '../project/node.js';
import { groupsOf } from '../project/owners.js';
import type { Project } from '../project/project.js';

const MATERIALIZATIONS = `view table incremental ephemeral materialized_view dynamic_table interactive_table
  streaming_table metric_view external table_function snapshot seed`.split(/\s+/);
const STRATEGIES = 'default append merge delete+insert insert_overwrite microbatch replace_where'.split(' ');
const ACCESS = ['private', 'protected', 'public'];

/** Under any adapter's prefix. A package or file that we could not read may define anything. */
function mayDefine({ macros, missingPackages, unreadMacros }: Project, macro: string): boolean {
  if (missingPackages.length + unreadMacros.length > 0) return true;
  return [...macros.values()].some((all) => [...all.keys()].some((name) => name.endsWith(macro)));
}

function mayHaveGroup(project: Project, group: string): boolean {
  return (
    project.missingPackages.length > 0 ||
    groupsOf(project).some(({ name }) => name === group || textOf(name)?.includes('{'))
  );
}

function* refusals(node: Node): Generator<[message: string, fix: string]> {
  const { config, project } = node;
  const materialized = materializationOf(node);
  const [strategy, access, group] = [config.incremental_strategy, config.access, config.group].map(textOf);
  const spelling = 'Check the spelling, or restore its definition.';
  if (!MATERIALIZATIONS.includes(materialized) && !mayDefine(project, `materialization_${materialized}`))
    yield [`There is no materialisation named ${materialized}.`, spelling];
  const isCustom = materialized === 'incremental' && strategy && !STRATEGIES.includes(strategy);
  if (
    isCustom &&
    !mayDefine(project, `get_incremental_${strategy}_sql`) &&
    !mayDefine(project, 'materialization_incremental')
  )
    yield [`There is no incremental strategy named ${strategy}.`, spelling];
  if (group && !mayHaveGroup(project, group)) yield [`There is no group named ${group}.`, spelling];
  if (access && !ACCESS.includes(access))
    yield [`${access} is not a level of access.`, `Use one of ${ACCESS.join(', ')}.`];
  if (access === 'public' && isEphemeral(node))
    yield ['An ephemeral model cannot be public.', 'Make it a view, or protected.'];
  if (typeof config.enabled === 'string' && flagOf(config.enabled) === undefined)
    yield [`\`enabled\` is "${config.enabled}", which is neither true nor false.`, 'Set it to true or false.'];
}

export function configFaults(node: Node): Problem[] {
  const isCertain =
    !node.parseFailure && !node.parseGuessed && node.problems.length + node.project.unreadProperties.length === 0;
  if (node.kind !== 'model' || !isCertain) return [];
  return [...refusals(node)].map(([message, fix]) => ({
    ...node.location,
    severity: 'fault',
    code: 'invalid-config',
    message,
    fix,
  }));
}
