import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { sql } from 'kysely';
import { indexCheckout, openHistory, repositoryKeyOf } from '../../src/history/index.js';
import { assetRuns } from '../../src/history/runs/index.js';
import { withOutside } from '../../src/history/runs/outside.js';
import { ingestArtifact } from '../../src/ingest/index.js';
import { ask } from '../../src/questions/index.js';
import { datasetOf } from '../../src/runtime/index.js';
import { recordObservations } from '../../src/store/index.js';
import { lineageOf, reviewOf, source } from '../impact/repository.js';
import { testWorkspace } from '../support/analyser.js';
import { commit, repository } from '../support/repository.js';

process.env.CALLISTO_OFFLINE = 'true';

const NOW = Date.now();
const VISITS = 'model.gym.visits';
const GYM = {
  'dbt_project.yml': 'name: gym\nprofile: gym',
  'models/s.yml': source('app', 'database: raw', 'visits'),
  'models/visits.sql': "select id, fee from {{ source('app', 'visits') }}",
};
const DROP = { 'models/visits.sql': "select id from {{ source('app', 'visits') }}" };
const READERS = {
  ours: 'WH.CORE.VISITS',
  theirs: 'ANALYTICS.DBT.VISITS',
  raw: 'RAW.APP.VISITS',
  trial: 'WH.PR_12.VISITS',
};
const datasetAt = (name: string) => datasetOf('snowflake://acme', name);

let workspace;
beforeEach(async () => {
  workspace = await testWorkspace();
  await recordObservations(workspace.store, {
    sightings: Object.values(READERS).map((name) => ({ dataset: datasetAt(name), origin: 'snowflake', at: NOW })),
    uses: Object.entries(READERS).map(([name, table]) => ({
      reader: { id: name, type: 'Dashboard', name, owners: [], evidence: 'observed' },
      dataset: datasetAt(table).key,
      column: 'fee',
      count: 1,
      lastUsed: NOW,
    })),
  });
});
afterEach(() => workspace.close());

const ingestManifest = (relation: string) =>
  ingestArtifact(workspace.store, {
    metadata: {
      dbt_schema_version: 'https://schemas.getdbt.com/dbt/manifest/v12.json',
      generated_at: new Date(NOW).toISOString(),
      adapter_type: 'snowflake',
    },
    nodes: { [VISITS]: { relation_name: relation } },
    sources: {},
    macros: {},
  });

function ran(...builds: [node: string, table: string][]) {
  const runs = builds.map(([node, table], index) => ({
    origin: 'snowflake',
    externalId: String(index),
    job: { namespace: 'dbt', name: node },
    node,
    dataset: datasetAt(table).key,
    evidence: 'observed',
    startedAt: NOW - index,
    state: 'success',
    inputs: [],
  }));
  return recordObservations(workspace.store, { runs });
}

async function outcome(settings?) {
  const { verdict, consumers } = await withOutside(workspace.store, await reviewOf(GYM, DROP, settings));
  return [verdict, ...consumers.map(({ name, effect, evidence }) => `${name} ${effect} ${evidence}`).sort()];
}
const BROKEN = ['breaking', 'ours breaks observed'];
const GUESSED = ['changes-data', 'ours may-break inferred', 'theirs may-break inferred'];

test('with nothing observed, the readers of every likely table may break', async () => {
  expect(await outcome()).toEqual(GUESSED);
});

test('an ingested manifest says which table it is', async () => {
  await ingestManifest('wh.core.visits');
  expect(await outcome()).toEqual(BROKEN);
});

test('so does --manifest', async () => {
  const manifest = { nodes: { [VISITS]: { rawCode: '', macros: [], relation: '"WH"."CORE"."VISITS"' } }, macros: {} };
  expect(await outcome({ manifest })).toEqual(BROKEN);
});

test("CI's manifest and runs say nothing, and do not outvote production's", async () => {
  await ingestManifest(READERS.trial);
  expect(await outcome()).toEqual(GUESSED);
  await ran([VISITS, READERS.trial], [VISITS, READERS.trial], [VISITS, READERS.ours]);
  expect(await outcome()).toEqual(BROKEN);
});

test('a table that another project builds is not ours, and nor are its runs', async () => {
  await ran(['model.other.visits', READERS.theirs]);
  expect(await outcome()).toEqual(['changes-data', 'ours may-break inferred']);
  const asset = (await lineageOf(GYM)).assets.find(({ id }) => id === VISITS);
  const runs = await assetRuns(workspace.store, { ...asset, dialect: 'snowflake' });
  expect(runs).toEqual([]);
});

test('a table known by its runs alone is not hidden by the raw table of its name', async () => {
  const sightings = [{ dataset: datasetAt('RAW.APP.FEES'), origin: 'snowflake', at: NOW }];
  await recordObservations(workspace.store, { sightings });
  await ran(['load', 'ANALYTICS.DBT.FEES']);
  const { assets } = await lineageOf({ ...GYM, 'models/fees.sql': 'select id from raw.app.fees' });
  const asset = assets.find(({ id }) => id === 'model.gym.fees');
  const runs = await assetRuns(workspace.store, { ...asset, dialect: 'snowflake' });
  expect(runs).toMatchObject([{ dataset: 'snowflake:analytics.dbt.fees', evidence: 'inferred' }]);
});

test('a stated target is taken at its word', async () => {
  expect(await outcome({ target: { database: 'analytics', schema: 'dbt' } })).toEqual([
    'breaking',
    'theirs breaks observed',
  ]);
});

test('questions go by the observed table too', async () => {
  const scope = { kind: 'checkout', project: repository(GYM) } as const;
  const dropped = async () => {
    const { casualties } = await ask(workspace, scope, 'what breaks if I drop visits.fee?', { now: NOW + 1 });
    return casualties.map(({ name, effect }) => `${name} ${effect}`).sort();
  };
  expect(await dropped()).toEqual(['ours may-break', 'theirs may-break']);
  await ingestManifest('wh.core.visits');
  expect(await dropped()).toEqual(['ours breaks']);
});

test('a history from before assumptions were recorded is read as assumed', async () => {
  const project = repository(GYM);
  await indexCheckout(workspace, { project });
  await sql`update history_states set body = json_remove(body, '$.assumed', '$.projects[0].assumed')`.execute(
    workspace.store,
  );
  await ingestManifest('wh.core.visits');
  const answer = await ask(workspace, { kind: 'checkout', project }, 'what breaks if I drop visits.fee?');
  expect(answer).toMatchObject({ casualties: [{ name: 'ours', effect: 'breaks' }] });
});

test('a commit that adds a profile gives no model a new version', async () => {
  const project = repository({ ...GYM, 'models/fees.sql': "select fee from {{ ref('visits') }}" });
  await indexCheckout(workspace, { project });
  commit(project, { 'profiles.yml': 'gym: { outputs: { prod: { type: postgres, dbname: wh, schema: core } } }' });
  await indexCheckout(workspace, { project });
  const history = openHistory(workspace.store, await repositoryKeyOf(workspace.store, project));
  const [first] = await history.commits();
  expect((await history.jobVersions('model.gym.fees')).length).toBe(1);
  expect((await (await history.atCommit(first.sha)).asset(VISITS)).relation).toBe('wh.core.visits');
});
