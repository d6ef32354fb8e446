/** Where the dialect or the target's name is assumed, a fault stands only if it would under the other likely ones. */
import { type Asset, type Problem, STATE_TARGET, TRIAL_NAME } from '../../estate/index.js';
import { columnKey, DIALECT, type DialectName, DIALECTS, displayName, type Shape } from '../../sql/index.js';
import type { Issue } from '../cache/workspace.js';
import { reachOf } from '../context/reach.js';
import { ANY_MACRO, type Renderer } from '../passes/renderer.js';
import { type RenderedSql, runNode } from '../passes/run.js';
import { DBT, dbtMacros } from '../project/macros.js';
import type { Node } from '../project/node.js';
import type { DbtProject } from '../project/project.js';
import { analyseCached, type Analysis } from './analysis.js';
import { variablesOf } from './branch.js';
import { configFaults } from './config-faults.js';
import { readSeed } from './seed.js';
import type { Warehouse } from './warehouse.js';

interface Variant {
  readonly dialect: DialectName;
  readonly name: string;
}

/** The dialects to try. Not DuckDB: its profiles hold no secret, so they are committed and it is seldom a guess. */
const LIKELY = DIALECTS.filter((name) => DIALECT[name].known && !DIALECT[name].embedded);
const MAX_NAMES = 4;

const variants = new WeakMap<DbtProject, Map<string, DbtProject>>();

/** Renders are scoped by member, so each variant has members of its own. */
function projectUnder(project: DbtProject, { dialect, name }: Variant): DbtProject {
  const known = variants.get(project) ?? new Map<string, DbtProject>();
  variants.set(project, known);
  let variant = known.get(`${dialect} ${name}`);
  if (!variant) {
    const { settings } = project;
    const [root = project.root, ...packages] = project.members.map((member) => ({ ...member }));
    const type = dialect === settings.dialect ? {} : { type: dialect };
    variant = {
      ...project,
      root,
      members: [root, ...packages],
      macros: new Map([...project.macros, [DBT, dbtMacros(dialect)]]),
      settings: { ...settings, dialect, target: { ...settings.target, name, ...type } },
    };
    known.set(`${dialect} ${name}`, variant);
  }
  return variant;
}

function nodeUnder(node: Node, variant: Variant): Node {
  const project = projectUnder(node.project, variant);
  return { ...node, project, member: project.members[node.project.members.indexOf(node.member)] ?? project.root };
}

/** The names that its code compares `target.name` with, and that production may have. */
async function likelyNames(renderer: Renderer, node: Node): Promise<string[]> {
  if (node.kind === 'seed' || node.kind === 'source') return [];
  await renderer.load([node]);
  const own = renderer.sourceOf(node);
  const macros = reachOf(node.project, node.member).macros(node.words ?? '');
  const code = ['value' in own ? own.value.text : '', ...macros.map(({ source }) => source)].join('\n');
  const names = [...code.matchAll(/\btarget\.name\b[^%}\n]{0,200}/g)].flatMap(([test]) =>
    [...test.matchAll(/(['"])([\w-]+)\1/g)].map(([, , name = '']) => name),
  );
  const others = names.filter((name) => name !== node.project.settings.target.name && !TRIAL_NAME.test(name));
  return [...new Set(others)].slice(0, MAX_NAMES);
}

function shapeIn(shape: Shape, from: DialectName, to: DialectName): Shape {
  if (from === to) return shape;
  const keyIn = (key: string) => columnKey(displayName(key, from), to);
  return shape.map((column) =>
    typeof column === 'string' ? keyIn(column) : { known: column.known.map(keyIn), absent: column.absent.map(keyIn) },
  );
}

const keyOf = ({ code, column, message }: Issue): string =>
  `${code} ${column?.toLowerCase() ?? (/^invalid-(config|seed)$/.test(code) ? message : '')}`;

/** `sql` of `node` as it reads in `dialect`. `own` is its table, where the SQL may name that. */
function analyseAs(
  renderer: Renderer,
  warehouse: Warehouse,
  node: Node,
  sql: RenderedSql,
  dialect: DialectName,
  own?: Asset,
) {
  const findTable = (name: string) => {
    const { id, shape } = warehouse.findTable(node, name, sql.fromManifest);
    return { id, shape: shapeIn(id === own?.id ? own.shape : shape, node.project.settings.dialect, dialect) };
  };
  const variables = variablesOf(nodeUnder(node, { dialect, name: node.project.settings.target.name }), own);
  return analyseCached(renderer.workspace, node.location.file, sql, dialect, findTable, variables);
}

const dialectDoubt = (assumed: DialectName, other: DialectName) => ({
  message: `That is so on ${assumed}, which is assumed, and not on ${other}.`,
  fix: 'Set `dialect` in .callisto.yml.',
});

/** The issues of a hook's or a test's SQL, with a gap for each fault that only an assumed dialect makes. */
export function withDialectDoubted(
  renderer: Renderer,
  warehouse: Warehouse,
  node: Node,
  sql: RenderedSql,
  { issues, tables }: Analysis,
  own?: Asset,
): readonly Issue[] {
  const { assumed, settings } = node.project;
  if (!assumed.includes('dialect') || issues.every(({ severity }) => severity !== 'fault')) return issues;
  const found = new Set(issues.map(keyOf));
  const others = LIKELY.filter((dialect) => dialect !== settings.dialect)
    .map((dialect) => ({ dialect, analysis: analyseAs(renderer, warehouse, node, sql, dialect, own) }))
    .filter(({ analysis }) => analysis.issues.every((issue) => found.has(keyOf(issue))))
    .filter(({ analysis }) => tables.every(([id]) => analysis.tables.some(([other]) => other === id)));
  return issues.map((issue) => {
    const accepting = others.find(({ analysis }) => analysis.issues.every((other) => keyOf(other) !== keyOf(issue)));
    if (!accepting || issue.severity !== 'fault') return issue;
    const { message, fix } = dialectDoubt(settings.dialect, accepting.dialect);
    return { ...issue, severity: 'gap', message: `${issue.message} ${message}`, fix };
  });
}

/** What is wrong with `node` when it is taken for `variant`, and which tables it then reads. */
async function attempt(renderer: Renderer, warehouse: Warehouse, node: Node, variant: Node, own?: Asset) {
  const issues: Issue[] = [...configFaults(variant)];
  const tables = new Set<string>();
  const { dialect } = variant.project.settings;
  if (node.kind === 'seed') issues.push(...((await readSeed(renderer.workspace, variant))?.problems ?? []));
  const modes = node.code.kind === 'sql' || node.code.kind === 'inline' ? (['full', 'incremental'] as const) : [];
  for (const mode of modes) {
    const table = mode === 'full' ? undefined : own;
    const run = await runNode(renderer, variant, mode, warehouse.factsFor(node, table));
    const analysis = run.rendered && analyseAs(renderer, warehouse, node, run.rendered, dialect, table);
    issues.push(...run.issues, ...(analysis?.issues ?? []));
    for (const [id] of analysis?.tables ?? []) tables.add(id);
    if (!run.branches || !own?.build?.materialized.includes('incremental')) break;
  }
  return { keys: new Set(issues.map(keyOf)), tables };
}

/** `problems`, with a gap for each fault that only an assumption makes. `own` gives the node as it was built. */
export async function withAssumptionsDoubted(
  renderer: Renderer,
  warehouse: Warehouse,
  node: Node,
  problems: readonly Problem[],
  own?: () => Asset,
): Promise<readonly Problem[]> {
  const { assumed, settings } = node.project;
  if (assumed.length === 0 || problems.every(({ severity }) => severity !== 'fault')) return problems;
  renderer.note(node, [ANY_MACRO]);
  const [{ dialect }, { name }] = [settings, settings.target];
  const dialects = assumed.includes('dialect') ? LIKELY.filter((it) => it !== dialect) : [];
  const names = assumed.includes('name') ? await likelyNames(renderer, node) : [];
  const others = [
    ...names.map((other) => ({ dialect, name: other })),
    ...dialects.map((it) => ({ dialect: it, name })),
  ];
  if (others.length === 0) return problems;

  const asset = own?.();
  const found = await attempt(renderer, warehouse, node, node, asset);
  const doubts = new Map<string, Pick<Problem, 'message' | 'fix'>>();
  const isSettled = () =>
    problems.every((it) => it.severity === 'gap' || doubts.has(keyOf(it)) || !found.keys.has(keyOf(it)));
  for (const variant of others) {
    if (isSettled()) break;
    const { keys, tables } = await attempt(renderer, warehouse, node, nodeUnder(node, variant), asset);
    const byName = variant.dialect === dialect;
    // A dialect that cannot read the node, or takes its tables for others, tells nothing of its faults.
    const isRead = byName || [...found.tables].every((id) => tables.has(id));
    if (!isRead || [...keys].some((key) => !found.keys.has(key))) continue;
    const doubt = byName
      ? {
          message: `That is so if the target is named ${name}, which is assumed, and not if it is ${variant.name}.`,
          fix: STATE_TARGET,
        }
      : dialectDoubt(dialect, variant.dialect);
    for (const key of found.keys) if (!keys.has(key) && !doubts.has(key)) doubts.set(key, doubt);
  }
  return problems.map((problem) => {
    const doubt = problem.severity === 'fault' && doubts.get(keyOf(problem));
    return doubt ? { ...problem, ...doubt, severity: 'gap', message: `${problem.message} ${doubt.message}` } : problem;
  });
}
