import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { runGit } from '../git/index.js';
import { checkoutImpact, type CheckoutImpact } from './impact.js';
import { blamingInput } from './input-error.js';
import type { Workspace } from './workspace.js';

/** The user may have no identity in git, or sign or ignore things by default. */
const GIT_CONFIG = {
  'user.name': 'Callisto demo',
  'user.email': 'demo@example.com',
  'commit.gpgSign': 'false',
  'core.excludesFile': devNull,
};

/** Commits the example project and then a change to it, in a temporary repository, and reviews the change. */
export function demoImpact(workspace: Pick<Workspace, 'analyser'>): Promise<CheckoutImpact> {
  return blamingInput(async () => {
    const project = mkdtempSync(path.join(tmpdir(), 'callisto-demo-'));
    const git = (...args: string[]) => runGit(project, args, { config: GIT_CONFIG });
    try {
      await git('init', '--quiet', '--template=');
      for (const step of ['base', 'change']) {
        cpSync(fileURLToPath(new URL(`../../fixtures/demo/${step}`, import.meta.url)), project, { recursive: true });
        await git('add', '--all');
        await git('commit', '--quiet', '--message', step);
      }
      const impact = await checkoutImpact(workspace, { project, base: 'HEAD^', head: 'HEAD' });
      // Its commits are gone as soon as it is printed.
      return { ...impact, compared: undefined };
    } finally {
      rmSync(project, { recursive: true, force: true });
    }
  });
}
