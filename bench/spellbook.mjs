// Changes to Spellbook, reviewed by the CLI on the cache of a cold run, and an index of its history.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { measureCli, medianOf } from './measure.mjs';

const RUNS = 3;
const PROJECTS = 'dbt_subprojects';
const TRADES = `${PROJECTS}/dex/models/trades/ethereum`;

/** A file, a text in it, what replaces that in each run, and the verdict. */
const CHANGES = {
  model: [
    `${TRADES}/platforms/uniswap_v1_ethereum_base_trades.sql`,
    'dexs.token_bought_amount_raw',
    (run) => `dexs.token_bought_amount_raw * ${run + 2} as token_bought_amount_raw`,
    'changes-data',
  ],
  yaml: [`${TRADES}/_schema.yml`, 'description: "', (run) => `description: "Edit ${run}. `, 'no-change'],
  macro: [
    `${PROJECTS}/dex/macros/models/_project/dodo_compatible_trades.sql`,
    'dexs.token_bought_amount_raw',
    (run) => `dexs.token_bought_amount_raw * ${run + 2} as token_bought_amount_raw`,
    'changes-data',
  ],
};

/** Commits one replacement on top of the checkout, and leaves its files and branches alone. */
function commitEdit(repository, index, file, from, to) {
  const identity = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', '-c', 'commit.gpgsign=false'];
  const git = (args, input) =>
    execFileSync('git', ['-C', repository, ...identity, ...args], {
      encoding: 'utf8',
      input,
      env: { ...process.env, GIT_INDEX_FILE: index },
    }).trim();
  const blob = git(
    ['hash-object', '-w', '--stdin'],
    readFileSync(path.join(repository, file), 'utf8').replace(from, to),
  );
  git(['read-tree', 'HEAD']);
  git(['update-index', '--cacheinfo', `100644,${blob},${file}`]);
  return git(['commit-tree', git(['write-tree', '--missing-ok']), '-p', 'HEAD', '-m', 'Edit']);
}

export class Spellbook {
  constructor(repository, scratch) {
    this.repository = repository;
    this.scratch = scratch;
    this.output = path.join(scratch, 'spellbook.json');
  }

  #run(...args) {
    const place = [
      '--project',
      path.join(this.repository, PROJECTS),
      '--data-dir',
      path.join(this.scratch, 'spellbook'),
    ];
    return measureCli([...args, ...place], this.output);
  }

  /** The other measurements start from its cache. */
  cold() {
    return (this.coldRun ??= this.#run('lineage'));
  }

  /** `reached` counts the models in its report. */
  async change(kind) {
    const [file, from, to, verdict] = CHANGES[kind];
    await this.cold();
    return medianOf(RUNS, async (run) => {
      const head = commitEdit(this.repository, path.join(this.scratch, 'index'), file, from, to(run));
      const measured = await this.#run('impact', '--base', 'HEAD', '--head', head);
      const impact = JSON.parse(readFileSync(this.output, 'utf8'));
      if (impact.verdict !== verdict)
        throw new Error(`The ${kind} change should be ${verdict}, not ${impact.verdict}.`);
      return { ...measured, reached: impact.models.length };
    });
  }

  async index(commits) {
    await this.cold();
    const measured = await this.#run('index', '--limit', String(commits));
    const { indexed } = JSON.parse(readFileSync(this.output, 'utf8'));
    if (indexed !== commits) throw new Error(`Only ${indexed} of ${commits} commits were indexed.`);
    return measured;
  }
}
