import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { CODE, offerCredentials, pointingAt } from '../setup/registrar.js';
import { start } from '../setup/support.js';
import { GitHubDouble } from '../support/github/double.js';
import { folder } from '../support/repository.js';
import { visit } from './browser.js';

test("one click hands GitHub the manifest, and the way back ends on the App's installation page", async () => {
  const github = await GitHubDouble.start();
  try {
    const dir = folder();
    const args = ['setup', 'github', '--no-open', '--org', 'acme', '--url', 'https://callisto.acme.test'];
    const { address, ended } = start(dir, args, pointingAt(github));
    const url = new URL(await address('stderr'));
    const location = `${url.origin}/done${url.search}&code=${CODE}`;
    github.intercept(/^POST \/organizations\/acme\/settings\/apps\/new$/, () => ({
      status: 302,
      headers: { location },
    }));
    github.intercept(/^GET \/(github-apps|favicon)/, () => ({ status: 200 }), Infinity);
    offerCredentials(github);

    const page = await visit(url.href);
    const posted = page.waitForRequest((request) => request.method() === 'POST');
    await page.getByRole('button', { name: 'Continue to GitHub' }).click();
    const manifest = JSON.parse(new URLSearchParams((await posted).postData()).get('manifest'));
    expect(manifest).toMatchObject({ name: 'Callisto acme', redirect_url: `${url.origin}/done` });
    await page.waitForURL(/\/installations\/new$/);
    expect((await ended).status).toBe(0);
    expect(fs.readFileSync(path.join(dir, '.env'), 'utf8')).toContain(github.credentials.webhookSecret);
  } finally {
    await github.stop();
  }
});
