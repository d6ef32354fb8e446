import type { Variable } from '../../estate/index.js';
import type { Issue } from '../cache/workspace.js';
import { variablesOf } from '../context/branches.js';
import { BEFORE_RUN, type NodeFacts, type RunFacts } from '../context/facts.js';
import type { Render } from '../context/render.js';
import { hasJinja } from '../context/values.js';
import { dataOf, listOf, textOf } from '../project/data.js';
import type { Node, Parsed } from '../project/node.js';
import { nodeFacts } from './node-facts.js';
import { distinctReferences } from './parse.js';
import type { Renderer, Traced } from './renderer.js';

export interface Hook {
  readonly when: 'before' | 'after';
  readonly sql: string;
  readonly outsideTransaction?: true;
}

export interface RenderedHooks {
  /** What each hook sent to the warehouse while it rendered, and then its own text. */
  readonly scripts: readonly Hook[];
  readonly variables: readonly Variable[];
  readonly faults: readonly Issue[];
  /** Why a hook could not be rendered in full. */
  readonly unrendered?: string;
  /** The ids of the assets whose columns they asked for. */
  readonly consulted: readonly string[];
}

/** What dbt gives a project's hooks besides. */
const RUN_RESULTS = ['results', 'schemas', 'database_schemas'];

/** The faults that no answer from the warehouse could mend. */
const CERTAIN = ['undefined-macro', 'invalid-jinja', 'missing-ref'];

export function hooksOf({ config }: Parsed): Hook[] {
  const under = (key: string, when: Hook['when']) =>
    listOf(config[key]).flatMap((hook): Hook[] => {
      const sql = textOf(hook) ?? textOf(dataOf(hook).sql);
      if (sql === undefined) return [];
      return [{ when, sql, ...(dataOf(hook).transaction === false && { outsideTransaction: true }) }];
    });
  return [...under('pre-hook', 'before'), ...under('post-hook', 'after')];
}

/** dbt counts the references in a node's hooks among its parents. */
export function withHooks(renderer: Renderer, node: Node): Node {
  const hooks = hooksOf(node)
    .map(({ sql }) => sql)
    .filter(hasJinja);
  if (hooks.length === 0) return node;
  const { references } = renderer.runOn({
    node,
    key: ['hooks', hooks],
    mode: 'parse',
    isCheap: true,
    facts: { ...BEFORE_RUN, ...nodeFacts(node) },
    run(render) {
      for (const hook of hooks) render.attempt(() => render.renderText(hook));
      return { references: render.findings.references };
    },
  });
  return { ...node, references: distinctReferences([...node.references, ...references]) };
}

/** They are empty here and full in a real run, so a loop over them counts as a branch that was not taken. */
function withRunResults(render: Render): void {
  for (const name of RUN_RESULTS) render.setVaryingGlobal(name, []);
}

/** `before_begin()` and `after_commit()` in YAML print the hook's settings as a mapping. */
function sqlIn(text: string): string {
  return /^\s*\{['"]sql['"]: ['"]([^]*)['"], ['"]transaction['"]: \w+\}\s*$/.exec(text)?.[1] ?? text;
}

function renderAll(render: Render, hooks: readonly Hook[]): RenderedHooks {
  const { findings } = render;
  const failures: Issue[] = [];
  const scripts = hooks.flatMap(({ when, sql }) => {
    const sent = findings.statements.length;
    const outcome = render.attempt(() => render.renderText(sql));
    // After an invented answer, a variable that the real one would have set may be what is undefined.
    if ('issue' in outcome) failures.push(findings.guessed ? { ...outcome.issue, severity: 'gap' } : outcome.issue);
    const own = 'value' in outcome ? [sqlIn(outcome.value)] : [];
    return [...findings.statements.slice(sent), ...own].map((script) => ({ when, sql: script }));
  });
  const issues = [...failures, ...findings.issues];
  const printed = findings.fetched.some(({ token }) => token && scripts.some(({ sql }) => sql.includes(token)));
  const unrendered = issues[0]?.message ?? (printed ? 'Its SQL holds the result of a query.' : undefined);
  if (unrendered) render.reach(hooks.map(({ sql }) => sql).join(' '));
  const skipped = render.branches
    .coverage()
    .skipped.map(({ digest }): Variable => ({ name: 'a Jinja branch', digest, counts: 'any' }));
  return {
    scripts,
    variables: [...skipped, ...variablesOf(render.session.variance.since(0))],
    faults: issues.filter(({ severity, code }) => severity === 'fault' && CERTAIN.includes(code)),
    ...(unrendered && { unrendered }),
    consulted: [...findings.consulted],
  };
}

export function renderHooks(
  renderer: Renderer,
  node: Node,
  hooks: readonly Hook[],
  facts: NodeFacts & RunFacts,
): Traced<RenderedHooks> {
  if (!hooks.some(({ sql }) => hasJinja(sql)))
    return { scripts: hooks, variables: [], faults: [], consulted: [], uses: '' };
  return renderer.runOn({
    node,
    key: ['hooks', hooks],
    mode: 'hook',
    facts,
    run(render) {
      if (node.uniqueId.startsWith('operation.')) withRunResults(render);
      return renderAll(render, hooks);
    },
  });
}
