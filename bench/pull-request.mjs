// One-model pull requests on a scratch clone of Tuva, reviewed by the CLI and by a running workspace.
import { execFileSync } from 'node:child_process';
import { copyFileSync, cpSync, lstatSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Project } from '../dist/project/project.js';
import { openWorkspace } from '../dist/project/workspace.js';
import { review } from '../dist/review/review.js';
import { measureCall, measureCli, medianOf } from './measure.mjs';

const RUNS = 5;
const PROJECT = 'integration_tests';
const PACKAGES = `${PROJECT}/dbt_packages`;
/** Mid-DAG: 212 ancestors and 134 descendants, and 18 and 79. */
const EDITS = [
  ['models/core/staging/core__stg_claims_medical_claim.sql', 'med.paid_amount'],
  ['models/core/staging/core__stg_claims_pharmacy_claim.sql', 'pharm.paid_amount'],
  ['models/core/staging/core__stg_claims_medical_claim.sql', 'med.allowed_amount'],
];

function git(repository, ...args) {
  const identity = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', '-c', 'commit.gpgsign=false'];
  return execFileSync('git', ['-C', repository, ...identity, ...args], { encoding: 'utf8' }).trim();
}

/** Commits an edit that no earlier run has seen, on a branch of its own. */
function commitEdit(clone, number) {
  const [file, column] = EDITS[number % EDITS.length];
  git(clone, 'checkout', '-q', '-b', `edit-${number}`);
  const text = readFileSync(path.join(clone, file), 'utf8');
  writeFileSync(path.join(clone, file), text.replace(`cast(${column} as`, `cast(${column} * ${number + 2} as`));
  git(clone, 'commit', '-qam', 'Scale an amount');
  git(clone, 'checkout', '-q', '-');
  return `edit-${number}`;
}

function requireDataChange(impact) {
  if (impact?.verdict !== 'changes-data' || impact.models.length < 2)
    throw new Error(`The edit should change data downstream, but the verdict is ${impact?.verdict}.`);
}

async function inCli(clone, dataDir, output) {
  const base = git(clone, 'rev-parse', 'HEAD');
  const args = ['--project', path.join(clone, PROJECT), '--data-dir', dataDir];
  await measureCli(['lineage', ...args], output);
  return medianOf(RUNS, async (run) => {
    const times = await measureCli(['impact', ...args, '--base', base, '--head', commitEdit(clone, run)], output);
    requireDataChange(JSON.parse(readFileSync(output, 'utf8')));
    return times;
  });
}

async function inServer(clone, dataDir, repository) {
  // Committed, so that nothing is fetched.
  writeFileSync(path.join(clone, '.callisto.yml'), `projects: [${PROJECT}]\n`);
  git(clone, 'add', '-f', PACKAGES, '.callisto.yml');
  git(clone, 'commit', '-qm', 'Add the packages');
  const base = git(clone, 'rev-parse', 'HEAD');
  const heads = Array.from({ length: RUNS + 1 }, (_, run) => commitEdit(clone, RUNS + run));
  git(clone, 'clone', '-q', '--bare', '.', repository);
  const workspace = await openWorkspace({ dataDir });
  const reviewAt = async (head) => {
    const project = await Project.inMirror(workspace, { repository, base });
    requireDataChange((await review(project, base, head, { onlyDbtChanges: true })).impact);
  };
  try {
    await reviewAt(heads.pop());
    return await medianOf(RUNS, (run) => measureCall(() => reviewAt(heads[run])));
  } finally {
    await workspace.close();
  }
}

export async function measurePullRequests(tuva, settings, scratch) {
  const [clone, dataDir] = [path.join(scratch, 'clone'), path.join(scratch, 'warm')];
  git(scratch, 'clone', '-q', tuva, clone);
  const filter = (file) => !lstatSync(file).isSymbolicLink() && path.basename(file) !== '.git';
  cpSync(path.join(tuva, PACKAGES), path.join(clone, PACKAGES), { recursive: true, filter });
  copyFileSync(settings, path.join(clone, '.callisto.yml'));
  git(clone, 'add', '.callisto.yml');
  git(clone, 'commit', '-qm', 'Add the settings');
  const cli = await inCli(clone, dataDir, path.join(scratch, 'impact.json'));
  return { cli, server: await inServer(clone, dataDir, path.join(scratch, 'bare.git')) };
}
