import type { Asset, Consumer, Location, Problem } from '../../estate/index.js';
import { ExpressionColumns } from '../consumers/expressions.js';
import { isDropped } from '../consumers/reads.js';
import { singularTest } from '../consumers/singular-test.js';
import { neverTaken } from '../context/branches.js';
import { renderName } from '../context/relation.js';
import { inspectorsIn } from '../graph/inspectors.js';
import { buildInOrder } from '../graph/order.js';
import { TABLE_PREFIX } from '../graph/tables.js';
import { isMicrobatch, materializationOf } from '../passes/node-facts.js';
import type { Renderer } from '../passes/renderer.js';
import { renderedSql } from '../passes/run.js';
import { displayNameOf, type Node } from '../project/node.js';
import type { Member } from '../project/project.js';
import { assetOf, tableAsset, unsourced, withInferredInputs, type AssetBody } from './asset-of.js';
import { withAssumptionsDoubted } from './assumptions.js';
import { type Analysed, analyseFor, type Branch, earlyProblems, renderBranch } from './branch.js';
import { contractProblems, withContractColumns } from './contract.js';
import { catalogColumns, declaredColumns, openShape } from './declared-columns.js';
import { analyseHooks, withHookEffects } from './hooks.js';
import { queryBody, unanalysedBody, withIncremental, withSnapshotColumns, withUnknownColumns } from './query.js';
import type { Built, Reuse } from './reuse.js';
import { readSeeds } from './seed.js';
import type { Warehouse } from './warehouse.js';

interface Attempt {
  readonly body: AssetBody;
  readonly queries?: readonly (Analysed | undefined)[];
  /** The ids of the assets whose columns it depends on. */
  readonly consulted?: readonly string[];
  /** The SQL that its template sent to the warehouse. */
  readonly sent?: readonly string[];
}

const PYTHON = 'This is a Python model, and Callisto reads only its references.';
const MAX_RING_NAMES = 6;

const tablesOf = (query: Analysed | undefined) => query?.analysis.tables ?? [];

async function buildSingularTest(renderer: Renderer, warehouse: Warehouse, node: Node): Promise<Built> {
  const { registry } = warehouse;
  if (isDropped(registry, node, node.references)) return { tables: [], consulted: [] };
  const branch = await renderBranch(renderer, warehouse, node);
  const early = earlyProblems(warehouse, node, branch.analysed !== undefined);
  // The run pass may be certain of a reference that the parse pass could only suspect.
  const problems = [...branch.problems.filter(({ severity }) => severity === 'fault'), ...early, ...branch.problems];
  const doubted = await withAssumptionsDoubted(renderer, warehouse, node, problems);
  const test = singularTest(node, registry.parentsOf(node), branch, doubted);
  return { test, tables: branch.analysed?.analysis.tables ?? [], consulted: [] };
}

/** Renders the tests, once every asset has been built. */
async function* buildTests(
  renderer: Renderer,
  warehouse: Warehouse,
  reuse: Reuse,
): AsyncGenerator<[place: { readonly location: Location }, built: Built]> {
  for (const node of warehouse.registry.nodes.filter(({ kind }) => kind === 'test'))
    yield [node, await reuse.orBuild(node, () => buildSingularTest(renderer, warehouse, node))];
}

/** Renders and analyses every node in dependency order, as each may ask for its parents' columns. */
export class Builder {
  readonly assets: Asset[] = [];
  readonly tests: Consumer[] = [];
  private readonly tables = new Set<string>();
  private readonly cycles = new Map<Node, Problem>();
  private done = 0;
  private seeds = new Map<Node, AssetBody>();
  private inspectors: ReadonlySet<Member> = new Set();

  constructor(
    private readonly renderer: Renderer,
    private readonly warehouse: Warehouse,
    private readonly reuse: Reuse,
    /** What becomes of an asset when it is stored. */
    private readonly store = (asset: Asset) => asset,
  ) {}

  async build(): Promise<void> {
    const { registry } = this.warehouse;
    const { workspace } = this.renderer;
    const ofKind = (...kinds: Node['kind'][]) =>
      kinds.flatMap((kind) => registry.nodes.filter((node) => node.kind === kind));
    this.inspectors = inspectorsIn(registry);
    this.seeds = await readSeeds(workspace, ofKind('seed'));
    await buildInOrder(ofKind('seed', 'source', 'snapshot', 'model'), {
      parentsOf: (node) => registry.parentsOf(node),
      onCycle: (ring) => this.noteCycle(ring),
      attempt: async (node) => {
        const build = () => this.buildAsset(node);
        // Which ring a node is told of depends on the order of work, so such a result is never kept.
        const built = await (this.cycles.has(node) ? build() : this.reuse.orBuild(node, build));
        const wanted = built.consulted.flatMap((id) => registry.get(id) ?? []);
        return { wanted, keep: () => this.keep(node, built) };
      },
    });
    for await (const [test, built] of buildTests(this.renderer, this.warehouse, this.reuse)) this.keep(test, built);
  }

  private keep({ location }: Pick<Node, 'location'>, { asset, test, tables }: Built): void {
    this.addTables(location, tables);
    if (test) this.tests.push(test);
    if (asset) {
      const stored = this.store(asset);
      this.assets.push(stored);
      this.warehouse.add(stored);
    }
    this.renderer.workspace.progress('Analysing', ++this.done, this.warehouse.registry.nodes.length);
  }

  private async buildAsset(node: Node): Promise<Built> {
    const { body: found, queries = [], consulted = [], sent } = await this.attempt(node);
    const own = () => this.assetOf(node, found);
    const problems = await withAssumptionsDoubted(this.renderer, this.warehouse, node, found.problems, own);
    const body = problems === found.problems ? found : { ...found, problems };
    const { registry } = this.warehouse;
    const [asset, tables] = [this.assetOf(node, body), queries.flatMap(tablesOf)];
    if (this.inspectors.has(node.member)) return { asset: { ...asset, inspects: true }, tables, consulted };
    const hooks = node.kind === 'source' ? undefined : analyseHooks(this.renderer, this.warehouse, node, asset, sent);
    if (!hooks) return { asset, tables, consulted };
    return {
      asset: this.assetOf(node, withHookEffects(node, registry.parentsOf(node), body, hooks)),
      tables: [...tables, ...hooks.tables],
      consulted: [...consulted, ...hooks.consulted],
    };
  }

  private assetOf(node: Node, body: AssetBody): Asset {
    const { registry } = this.warehouse;
    const asset = assetOf(node, node.kind === 'test' ? 'model' : node.kind, registry.parentsOf(node), body);
    return withInferredInputs(asset, this.warehouse.guessesOf(node));
  }

  private async attempt(node: Node): Promise<Attempt> {
    const seed = this.seeds.get(node);
    if (seed) return { body: seed };
    if (node.kind === 'source') return this.source(node);
    if (node.code.kind !== 'python') return this.query(node);
    const problem: Problem = { ...node.location, severity: 'gap', code: 'python-model', message: PYTHON };
    return { body: unanalysedBody(node, [problem, ...this.problemsOf(node)], [this.renderer.codeKey(node)]) };
  }

  private source(node: Node): Attempt {
    const { dialect } = node.project.settings;
    const builder = this.warehouse.tables.builderOf(node)?.node;
    if (builder) {
      // It is another name for that node's table, and so changes with it.
      const sql = renderedSql(`select * from ${renderName(builder.relation, dialect)}`, [0, node.location.line]);
      const analysed = analyseFor(this.renderer, this.warehouse, node, sql);
      return { body: queryBody(node, [], analysed, node.problems, []), consulted: [builder.id] };
    }
    const catalog = catalogColumns(node);
    const columns = catalog ?? declaredColumns(node);
    const shape = catalog?.map(({ key }) => key) ?? openShape(columns);
    return {
      body: {
        shape,
        columns: unsourced(columns, dialect),
        definition: { kind: 'external' },
        problems: node.problems,
        code: [],
      },
    };
  }

  private async query(node: Node): Promise<Attempt> {
    const parents = this.warehouse.registry.parentsOf(node);
    const full = await renderBranch(this.renderer, this.warehouse, node);
    const problems = this.problemsOf(node, full);
    // Any edit to a template that was rendered on a guess is unknown, so its layout is left out.
    const code = [(full.guessed ? node.syntax : undefined) ?? this.renderer.codeKey(node), full.uses];
    if (!full.analysed) return { body: unanalysedBody(node, problems, code), consulted: full.consulted };

    const severity = problems.some((problem) => problem.severity === 'gap') ? 'gap' : 'fault';
    const { shape } = full.analysed.analysis;
    problems.push(...contractProblems(node, full.guessed ? [...shape, ...openShape()] : shape, severity));
    const queried = {
      ...queryBody(node, parents, full.analysed, problems, code),
      skipped: neverTaken(full.coverage),
    };
    const expressions = new ExpressionColumns(this.renderer.workspace.cache, node.project.settings.dialect);
    const own = withSnapshotColumns(node, queried, expressions);
    const body = withContractColumns(node, full.guessed ? withUnknownColumns(own) : own);
    if (!isMicrobatch(node) && !(full.branches && runsIncrementally(node)))
      return { body, queries: [full.analysed], consulted: full.consulted, sent: full.sent };

    const incremental = await renderBranch(this.renderer, this.warehouse, node, this.assetOf(node, body));
    const both = {
      ...body,
      problems: [...problems, ...incremental.problems],
      code: [...code, incremental.uses],
      skipped: neverTaken(full.coverage, incremental.coverage),
    };
    return {
      body: withIncremental(node, parents, both, incremental),
      queries: [full.analysed, incremental.analysed],
      consulted: [...full.consulted, ...incremental.consulted],
      sent: [...full.sent, ...incremental.sent],
    };
  }

  private problemsOf(node: Node, branch?: Branch): Problem[] {
    const cycle = this.cycles.get(node);
    const early = earlyProblems(this.warehouse, node, !branch || branch.analysed !== undefined);
    // The run pass may be certain of a reference that the parse pass could only suspect.
    const late = branch?.problems ?? [];
    return [...(cycle ? [cycle] : []), ...late.filter(({ severity }) => severity === 'fault'), ...early, ...late];
  }

  private addTables({ file }: Location, tables: Built['tables']): void {
    for (const [id, line] of tables) {
      if (!id.startsWith(TABLE_PREFIX) || this.tables.has(id)) continue;
      this.tables.add(id);
      this.assets.push(tableAsset(id, { file, line }));
    }
  }

  private noteCycle(ring: readonly Node[]): void {
    const names = ring.map(displayNameOf).sort();
    const listed = names.slice(0, MAX_RING_NAMES).join(', ') + (names.length > MAX_RING_NAMES ? ' and more' : '');
    const message = ring.length === 1 ? 'It refers to itself.' : `These refer to each other in a cycle: ${listed}.`;
    const fix = ring.length === 1 ? 'Use `{{ this }}` for its own table.' : 'Remove one of the references.';
    for (const node of ring)
      this.cycles.set(node, { ...node.location, severity: 'fault', code: 'ref-cycle', message, fix });
  }
}

/** Custom materialisations that keep their table are named so, as in `incremental_stream`. */
function runsIncrementally(node: Node): boolean {
  return materializationOf(node).includes('incremental');
}
