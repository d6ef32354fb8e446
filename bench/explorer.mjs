// Times the Lineage page's requests on 5,000 models. Build first: `npm run build && node bench/explorer.mjs`.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { LocalProject } from '../dist/explore/repositories/index.js';
import { openWorkspace } from '../dist/project/workspace.js';
import { startLocalServer } from '../dist/web/index.js';
import { generateProject } from './generated-project.mjs';
import { measureCall, medianOf } from './measure.mjs';

const MODELS = 5000;
const RUNS = 11;

const root = mkdtempSync(path.join(tmpdir(), 'callisto-bench-'));
const project = path.join(root, 'project');
const git = (...args) =>
  execFileSync('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', ...args], { cwd: project });
generateProject(project, MODELS);
git('init', '-q', '-b', 'main');
git('add', '-A');
git('commit', '-qm', 'Add models');

const workspace = await openWorkspace({ dataDir: path.join(root, 'data') });
const catalogue = await LocalProject.at(workspace, { project });
const server = await startLocalServer({ workspace, catalogue, mode: 'local', log: console }, 0);

async function get(route) {
  const response = await fetch(`${server.url}/api/v1/repositories/local/${route}`);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function time(title, route, runs = RUNS) {
  const { wall, cpu, result } = await medianOf(runs, () => measureCall(() => get(route)));
  const drawn = result.nodes ? `, ${result.nodes.length} nodes` : '';
  console.log(`${title}: ${Math.round(wall * 1000)} ms (CPU ${Math.round(cpu * 1000)} ms)${drawn}`);
  return result;
}

try {
  await catalogue.index(new AbortController().signal, () => undefined);
  const { hubs } = await time('First visit after a commit', 'estate', 1);
  await time('Search that matches 60,000 columns', 'search?q=measure');
  await time('Neighbourhood of the busiest model', `lineage?asset=${hubs[0].asset}`);
  await time("One of its columns' path", `lineage?asset=${hubs[0].asset}&column=measure_0`);
} finally {
  server.stop();
  await workspace.close();
  rmSync(root, { recursive: true, force: true });
}
