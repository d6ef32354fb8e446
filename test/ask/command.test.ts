import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { MAIN } from '../support/cli.js';
import { callisto, callistoJson } from '../support/commands.js';
import { folder } from '../support/repository.js';

const QUESTION = 'why did net_revenue drop on Monday?';
const dataDir = folder();
const inExample = ['--project', path.join(dataDir, 'example'), '--data-dir', dataDir, '--now', '2026-03-10T09:00:00Z'];

test('the demo answers why net_revenue dropped, and `ask` goes on from it', async () => {
  const { cause, ruledOut, readers } = await callistoJson(dataDir, ['demo', '--ask', QUESTION, '--data-dir', dataDir]);
  expect(cause).toMatchObject({
    kind: 'definition-change',
    name: 'stg_orders',
    column: 'amount',
    change: { from: 'v13', to: 'v14', wentLive: expect.stringMatching(/^2026-03-09/) },
  });
  expect(ruledOut).toContainEqual(
    expect.objectContaining({ kind: 'missed-load', summary: expect.stringContaining('orders_ingest') }),
  );
  expect(readers.map(({ column }: { column?: string }) => column)).toEqual(
    expect.arrayContaining(['value', 'gross', 'aov']),
  );

  expect((await callisto(dataDir, ['ask', QUESTION, '--postmortem', ...inExample])).stdout).toMatch(
    /^# Postmortem: `\w+\.net_revenue`/,
  );

  const input = `${QUESTION}\n\nwho owns the cause?\nexit\nhelp\n`;
  const { stdout } = spawnSync(process.execPath, [MAIN, 'ask', '--format', 'json', ...inExample], {
    input,
    encoding: 'utf8',
  });
  const answers = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(answers).toMatchObject([
    { intent: 'root-cause' },
    { intent: 'owners', subject: { name: 'stg_orders', column: 'amount' } },
  ]);
}, 240_000);

test('a bad --now names the fix', async () => {
  expect(await callisto(dataDir, ['ask', 'help', '--now', 'Monday'])).toMatchObject({
    status: 2,
    cause: expect.stringContaining('ISO time'),
  });
});
