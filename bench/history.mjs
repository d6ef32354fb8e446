// Times one walk of the stored graph in estates of two sizes. Build first: `npm run build && node bench/history.mjs`.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { indexCheckout, openHistory, repositoryKeyOf } from '../dist/history/index.js';
import { openWorkspace } from '../dist/project/workspace.js';

const HOPS = 20;
const WALKS = 51;

/** Chains of models, each reading the one before. */
function commitChains(project, models) {
  mkdirSync(path.join(project, 'models'), { recursive: true });
  writeFileSync(path.join(project, 'dbt_project.yml'), 'name: shop\n');
  for (let index = 0; index < models; index++) {
    const parent = index % HOPS === 0 ? 'lake.raw.orders' : `{{ ref('m${index - 1}') }}`;
    writeFileSync(path.join(project, `models/m${index}.sql`), `select id, total + 1 as total from ${parent}`);
  }
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', ...args], { cwd: project });
  git('init', '-q', '-b', 'main');
  git('add', '-A');
  git('commit', '-qm', 'Add models');
}

async function walk(history) {
  const start = performance.now();
  const graph = await history.at();
  let hops = 0;
  for (let [asset] = await graph.assetsNamed('m0'); asset; hops++) {
    await history.columnVersions(asset.id, 'total');
    await graph.consumersOf(asset.id);
    asset = (await graph.readersOf(asset.id, 'total'))[0]?.reader;
  }
  if (hops !== HOPS) throw new Error(`Walked ${hops} hops, not ${HOPS}`);
  return performance.now() - start;
}

const root = mkdtempSync(path.join(tmpdir(), 'callisto-bench-'));
const estates = [];
try {
  for (const models of [500, 5000]) {
    const project = path.join(root, `project-${models}`);
    commitChains(project, models);
    const workspace = await openWorkspace({ dataDir: path.join(root, `data-${models}`) });
    await indexCheckout(workspace, { project });
    const history = openHistory(workspace.store, await repositoryKeyOf(workspace.store, project));
    estates.push({ models, workspace, history, times: [] });
  }
  for (let round = 0; round < WALKS; round++) for (const { history, times } of estates) times.push(await walk(history));
  for (const { models, times } of estates)
    console.log(`${models} models: median ${times.sort((a, b) => a - b)[WALKS >> 1].toFixed(1)} ms for ${HOPS} hops`);
} finally {
  for (const { workspace } of estates) await workspace.close();
  rmSync(root, { recursive: true });
}
