import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import type { Files } from '../../support/github/repository.js';
import { folder } from '../../support/repository.js';
import { BREAKING, CHANGES_DATA } from '../project.js';
import { bodies, github, opened } from './workflow.js';

const ALLOWING = { '.callisto.yml': 'report: { warehouseOnPublic: true }' };

const EXPORT_RUN = {
  eventType: 'COMPLETE',
  eventTime: new Date().toISOString(),
  producer: 'https://example.com/scheduler',
  schemaURL: 'https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent',
  run: { runId: '0190c5f2-7a3b-7c11-8f00-000000000001' },
  job: { namespace: 'airflow', name: 'secret_export' },
  inputs: [{ namespace: 'snowflake://acme', name: 'ANALYTICS.DBT.ORDERS' }],
  outputs: [{ namespace: 's3://exports', name: 'secret_orders' }],
};

test.each<[string, boolean, Files, Files, boolean]>([
  ['named on a private repository', false, {}, {}, true],
  ['withheld on a public one, though the pull request asks', true, {}, ALLOWING, false],
  ['named there once the base allows it', true, ALLOWING, {}, true],
])("the warehouse's consumers are %s", async (_, isPublic, base, change, named) => {
  const { repository, run } = opened({ ...CHANGES_DATA, ...change }, { base });
  repository.isPublic = isPublic;
  const events = path.join(folder({ 'events.json': JSON.stringify(EXPORT_RUN) }), 'events.json');
  await run.checkOut().callisto(['ingest', 'openlineage', events]);
  const { stdout } = await run.post(['--format', 'json']);
  expect([...bodies(repository), run.summary, stdout].map((text) => text.includes('secret_'))).toEqual(
    Array(3).fill(named),
  );
  expect(run.summary.includes('Not named on a public repository')).toBe(!named);
});

test("the token stays out of git's arguments and variables, the data folder and the log", async () => {
  const { run } = opened(BREAKING);
  const realGit = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const bin = folder({ git: `#!/bin/sh\necho "$* $GITHUB_TOKEN" >>"$0.log"\nexec "${realGit}" "$@"\n` });
  chmodSync(path.join(bin, 'git'), 0o755);
  github.intercept(/^POST .*\/comments$/, () => ({ status: 422, json: { message: `Not with ${run.token}` } }));
  const { stdout, stderr } = await run.postBuilt([], { PATH: `${bin}${path.delimiter}${process.env.PATH}` });

  const calls = readFileSync(path.join(bin, 'git.log'), 'utf8');
  const stored = readdirSync(run.dataDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(path.join(parentPath, name), 'latin1'));
  expect([calls, stderr]).toEqual([expect.stringContaining(' fetch '), expect.stringContaining('Not with <token>')]);
  const everything = [calls, stdout, stderr, run.summary, ...stored].join('\n');
  expect(everything).not.toContain(run.token);
  expect(everything).not.toContain(btoa(`x-access-token:${run.token}`));
});

test("the runner is told to take no commands from the report's text", async () => {
  const { stderr, stdout } = await opened(BREAKING).run.post(['--format', 'json'], { GITHUB_ACTIONS: 'true' });
  expect(stderr).toMatch(/^::stop-commands::[\da-f-]{36}\n/);
  expect(JSON.parse(stdout).verdict).toBe('breaking');
});
