/** Renders the generic tests that a project or package defines, to learn from their SQL what they read. */
import { unknownAdapterOf } from '../../sql/index.js';
import { type Consumer, type Problem, problemOn, uniqueIdOf } from '../../estate/index.js';
import { compileExpression, Dict, toText, type Value } from '../../jinja/index.js';
import { withDialectDoubted } from '../assets/assumptions.js';
import { analyseFor, distinctProblems, edgesOf } from '../assets/branch.js';
import type { Warehouse } from '../assets/warehouse.js';
import type { Memo } from '../cache/memo.js';
import type { Issue } from '../cache/workspace.js';
import type { NodeFacts, RunFacts } from '../context/facts.js';
import type { Render } from '../context/render.js';
import { hasJinja, toValue } from '../context/values.js';
import { TABLE_PREFIX } from '../graph/tables.js';
import { inputsOf } from '../graph/traced.js';
import type { Renderer } from '../passes/renderer.js';
import { renderedSql, type RenderedSql } from '../passes/run.js';
import { entriesOf, field, isData, mapLeaves, type Data } from '../project/data.js';
import type { Node, PlacedReference } from '../project/node.js';
import { declaresTests, genericTests } from './generic-tests.js';
import { isDropped, mergeReads, readOf, type Listed, type ProjectContext } from './reads.js';
import { wrappingFaults } from './singular-test.js';
import { modelArgument, type TestCall } from './test-id.js';

interface TestRun {
  readonly rendered?: RenderedSql;
  readonly failure?: Issue;
  /** The vars that it reads and that nothing sets. */
  readonly unset: readonly Issue[];
  readonly dangling: readonly PlacedReference[];
  readonly consulted: readonly string[];
  /** Whether dbt would run just this SQL, or stop at just this failure. */
  readonly isCertain: boolean;
}

const BARE_CALL = /^\s*(env_var|ref|var|source|doc)\s*\(.+\)\s*$/;
const ONE_EXPRESSION = /^\{\{-?((?:(?!\{\{|\}\})[^])*?)-?\}\}$/;

/** A lone expression keeps its type, so that `ref('orders')` is a relation. */
function argumentValue(render: Render, value: unknown): Value {
  if (Array.isArray(value)) return value.map((item) => argumentValue(render, item));
  if (isData(value)) return new Dict(entriesOf(value).map(([key, item]) => [key, argumentValue(render, item)]));
  if (typeof value !== 'string') return toValue(value);
  const expression = BARE_CALL.test(value) ? value : ONE_EXPRESSION.exec(value)?.[1];
  if (expression) return render.session.evaluate(compileExpression(expression, ''));
  return hasJinja(value) ? render.renderText(value) : value;
}

function runTest(render: Render, node: Node, { namespace, name, args }: TestCall): TestRun {
  const outcome = render.attempt(() => {
    const kwargs = new Map(
      entriesOf({ ...args, model: modelArgument(node) }).map(([key, value]) => [
        key,
        key === 'column_name' && typeof value === 'string' ? value : argumentValue(render, value),
      ]),
    );
    const macro = render.session.evaluate(compileExpression(`${namespace ? `${namespace}.` : ''}test_${name}`, ''));
    return toText(render.session.call(macro, [], kwargs));
  });
  const { references, consulted, guessed, fetched, issues } = render.findings;
  const macro = namespace ? render.ask('macro', `${namespace}.test_${name}`) : render.ask('name', `test_${name}`);
  // Its own `config()` may turn it off.
  const mayBeOff = typeof macro === 'object' && /\benabled\b/.test(macro.source);
  return {
    ...('value' in outcome ? { rendered: renderedSql(outcome.value, [0, 1]) } : { failure: outcome.issue }),
    unset: issues.filter(({ code }) => code === 'missing-var' || code === 'missing-env-var'),
    dangling: references,
    consulted: [...consulted],
    isCertain: !guessed && fetched.length === 0 && !mayBeOff,
  };
}

/** What a test's template sees of itself. dbt finds its references by running it, so none is hidden. */
function factsOf(warehouse: Warehouse, node: Node, { name, id }: Consumer, config: Data): NodeFacts & RunFacts {
  const facts = warehouse.factsFor(node);
  const settings: Data = { materialized: 'test', severity: 'ERROR', meta: {}, tags: [], ...config };
  const own: Data = {
    name,
    alias: name,
    unique_id: uniqueIdOf(id),
    resource_type: 'test',
    attached_node: node.uniqueId,
  };
  return {
    ...facts,
    self: (attribute) => field(own, attribute) ?? facts.self(attribute),
    config: (key) => (key === '' ? Object.keys(settings) : field(settings, key)),
    reference(json) {
      const found = facts.reference(json);
      return found && { ...found, isParent: true };
    },
  };
}

/** `to: customers` is most often a slip for `to: ref('customers')`. */
function bareTargetGaps({ name, args: { to } }: TestCall, tables: readonly (readonly [string, number])[]): Issue[] {
  const isBare = name === 'relationships' && typeof to === 'string' && /^\w+$/.test(to);
  if (!isBare || !tables.some(([id]) => id.startsWith(TABLE_PREFIX))) return [];
  const message = `It reads \`${to}\`, which is no model or source.`;
  return [{ severity: 'gap', code: 'missing-ref', line: 1, message, fix: 'Name it with ref() or source().' }];
}

/** Undefined when dbt drops the test. */
function renderTest(renderer: Renderer, warehouse: Warehouse, { consumer, unrendered }: Listed): Consumer | undefined {
  const node = unrendered && warehouse.registry.get(unrendered.nodeId);
  if (!node) return consumer;
  const { call, config } = unrendered;
  const { location } = consumer;
  const run = renderer.runOn({
    node: { ...node, location },
    key: ['generic test', call.namespace, call.name, mapLeaves(call.args), modelArgument(node)],
    mode: 'full',
    facts: factsOf(warehouse, node, consumer, config),
    run: (render) => runTest(render, node, call),
  });
  if (run.isCertain && isDropped(warehouse.registry, node, run.dangling)) return undefined;
  // What follows from an invented answer may not happen in the warehouse, so it stays a test that may read anything.
  if (!run.isCertain || run.dangling.length > 0)
    return { ...consumer, problems: run.unset.map((issue) => ({ ...issue, ...location })) };
  // Projects seldom run all the tests of an installed package, whose SQL a pull request cannot mend.
  const isForeign = ({ code }: Issue) => code === 'invalid-sql' && !node.member.editable;
  const placed = (issue: Issue): Problem =>
    problemOn(unknownAdapterOf(node.project.settings), {
      ...issue,
      ...location,
      ...(isForeign(issue) && { severity: 'gap' }),
    });
  if (!run.rendered) return { ...consumer, problems: run.failure ? [placed(run.failure)] : [] };

  const reader = { ...node, location };
  const { analysis } = analyseFor(renderer, warehouse, reader, run.rendered);
  const guesses = warehouse.guessesOf(reader);
  // A test's result is counted, not stored, so it may name a column twice.
  const issues = withDialectDoubted(renderer, warehouse, reader, run.rendered, analysis).filter(
    ({ code }) => code !== 'duplicate-column',
  );
  const problems = distinctProblems([
    ...issues.map(placed),
    ...bareTargetGaps(call, analysis.tables).map(placed),
    ...wrappingFaults(node, location, config, run.rendered.sql, analysis),
  ]);
  const isWhole = analysis.plan !== undefined && problems.every(({ severity }) => severity === 'fault');
  // A column that only a star passes on is not needed.
  const sql = run.rendered.sql.toLowerCase();
  const named = analysis.columns.flatMap(([, , reads]) => reads).filter(([, it]) => isNamedIn(sql, it));
  const edges = isWhole ? edgesOf({ ...node, id: consumer.id }, analysis, [...named, ...analysis.rowSources]) : [];
  const assets = [...consumer.reads.map(({ asset }) => asset), ...analysis.tables.map(([id]) => id), ...run.consulted];
  const reads = mergeReads([
    ...assets.map((id) => readOf(id, isWhole && !run.consulted.includes(id) ? [] : undefined)),
    ...edges.map(({ asset, column }) => readOf(asset, column === '*' || guesses?.has(asset) ? undefined : [column])),
  ]);
  return {
    ...consumer,
    evidence: isWhole ? 'parsed' : consumer.evidence,
    reads: reads.filter(({ asset }) => !asset.startsWith(TABLE_PREFIX)),
    problems,
  };
}

function isNamedIn(sql: string, column: string): boolean {
  const word = column.toLowerCase();
  for (let at = sql.indexOf(word); at >= 0 && word !== '*' && word !== ''; at = sql.indexOf(word, at + 1))
    if (!/\w/.test((sql[at - 1] ?? '') + (sql[at + word.length] ?? ''))) return true;
  return false;
}

/** The generic tests of a project's nodes, once every asset has been built. `inputs` stands for their macros' names. */
export async function renderedTests(
  renderer: Renderer,
  warehouse: Warehouse,
  memo: Memo,
  context: ProjectContext,
  inputs: string,
): Promise<Consumer[]> {
  const consumers: Consumer[] = [];
  for (const node of warehouse.registry.nodes) {
    if (node.project !== context.project || !declaresTests(node)) continue;
    const { value } = await memo.run(`tests\0${node.id}`, inputs + inputsOf(node), () => {
      const problems: Problem[] = [];
      const listed = genericTests({ ...context, problems }, node);
      // They may name its lines.
      if (problems.length > 0) renderer.workspace.contentId(node.project.root.file);
      return { problems, tests: listed.flatMap((entry) => renderTest(renderer, warehouse, entry) ?? []) };
    });
    consumers.push(...value.tests);
    context.problems.push(...value.problems);
  }
  return consumers;
}
