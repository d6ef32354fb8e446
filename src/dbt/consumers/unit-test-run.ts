/** Renders a model as one of its unit tests would: with the test's overrides in place. */
import { Callable, toText } from '../../jinja/index.js';
import type { Warehouse } from '../assets/warehouse.js';
import { splitOnce } from '../context/facts.js';
import type { Render } from '../context/render.js';
import { toValue } from '../context/values.js';
import type { Renderer } from '../passes/renderer.js';
import { renderedSql, type RenderedSql } from '../passes/run.js';
import { dataOf, entriesOf, field, mapLeaves, type Data } from '../project/data.js';
import type { Node, Reference } from '../project/node.js';

export interface UnitRun {
  /** What calls dbt's `is_incremental` while dbt parses the model. */
  readonly asker?: 'model' | 'macro';
  /** Absent unless the render is surely dbt's. */
  readonly query?: { readonly rendered: RenderedSql; readonly references: readonly Reference[] };
}

function findAsker(render: Render): Pick<UnitRun, 'asker'> {
  if (render.ask('name', 'is_incremental')) return {};
  let asker: UnitRun['asker'];
  const spy = new Callable('is_incremental', () => {
    asker = render.isInside(/./) ? (asker ?? 'macro') : 'model';
    return false;
  });
  render.setGlobal('is_incremental', spy);
  render.attempt(() => render.session.render(render.compile()));
  return { asker };
}

function runOverridden(render: Render, overrides: Data): Pick<UnitRun, 'query'> {
  const macros = entriesOf(overrides.macros);
  for (const [name, value] of macros) render.setGlobal(name, new Callable(name, () => toValue(value)));
  for (const name of ['var', 'env_var']) {
    const [values, usual] = [dataOf(overrides[`${name}s`]), render.global(name)];
    if (entriesOf(values).length === 0 || usual === undefined) continue;
    const read = new Callable(name, (args, kwargs) => {
      const value = field(values, toText(args[0] ?? ''));
      return value === undefined ? render.session.call(usual, args, kwargs) : toValue(value);
    });
    render.setGlobal(name, read);
  }
  const outcome = render.attempt(() => render.session.render(render.compile()));
  const { guessed, fetched, references: dangling } = render.findings;
  // We cannot replace a macro that is called through its package.
  const isExact = !macros.some(([name]) => name.includes('.'));
  if ('issue' in outcome || guessed || fetched.length + dangling.length > 0 || !isExact) return {};
  const references = [...render.ownQuestions]
    .map((question) => splitOnce(question, ':'))
    .flatMap(([topic, json]) => (topic === 'reference' ? [JSON.parse(json) as Reference] : []));
  return { query: { rendered: renderedSql(outcome.value.text, [0, 1]), references } };
}

export async function runUnitTest(
  renderer: Renderer,
  warehouse: Warehouse,
  model: Node,
  overrides: Data,
): Promise<UnitRun> {
  const pass = async <T extends object>(mode: 'parse' | 'full', key: unknown, run: (render: Render) => T) => {
    const facts = warehouse.factsFor(model);
    const job = renderer.prepare({ node: model, key: ['unit test', renderer.codeKey(model), key], mode, facts, run });
    if ('result' in job) return job.result;
    await renderer.load([model]);
    const source = renderer.sourceOf(model);
    return 'value' in source ? job.run(source.value) : undefined;
  };
  if (model.code.kind !== 'sql') return {};
  const parsed = await pass('parse', null, findAsker);
  const run = await pass('full', mapLeaves(overrides), (render) => runOverridden(render, overrides));
  return { asker: parsed?.asker, query: run?.query };
}
