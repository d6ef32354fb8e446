import { expect, test } from '@jest/globals';
import { bodies, opened } from '../github/post/workflow.js';
import { BREAKING } from '../github/project.js';
import { startHost } from './host.js';

test('`impact --post` waits for the hub, and posts no verdict if it stays down', async () => {
  const host = await startHost();
  try {
    host.publish('acme/tax', { '1.0.0': { 'dbt_project.yml': 'name: tax' } });
    const base = { 'packages.yml': 'packages: [{ package: acme/tax, version: 1.0.0 }]' };
    const { repository, run } = opened(BREAKING, { base });
    const env = { CALLISTO_OFFLINE: 'false', CALLISTO_HUB_URL: host.url };
    host.outage.status = 503;
    expect(await run.postBuilt([], env)).toMatchObject({
      status: 3,
      cause: expect.stringMatching(/^error: The package acme\/tax cannot be downloaded now/),
    });
    expect([host.requests.length, bodies(repository)]).toEqual([5, []]);

    host.outage.status = undefined;
    expect(await run.postBuilt([], env)).toMatchObject({ status: 0 });
    expect(bodies(repository)).toEqual([expect.stringMatching(/break/i)]);
  } finally {
    host.close();
  }
});
