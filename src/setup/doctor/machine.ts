import { existsSync, statfsSync } from 'node:fs';
import { gte } from 'semver';
import { examine, type Finding, outcome } from '../../connectors/finding.js';
import { runGit } from '../../git/index.js';
import { locateDataDir, prepareDataDir } from '../../project/data-dir.js';
import type { FeedState } from '../../runtime/index.js';
import { databaseIn, Feeds, openStoreToRead } from '../../store/index.js';

/** The first that takes config from the environment, which is how a token reaches it. */
const OLDEST_GIT = '2.31.0';
const LOW_SPACE_BYTES = 1e9;

export function checkGit(): Promise<Finding> {
  const fix = `Install git ${OLDEST_GIT} or later, and put it first on PATH.`;
  return examine('git', fix, async () => {
    const version = /\d+\.\d+\.\d+/.exec(await runGit('.', ['version']))?.[0];
    if (version === undefined) return outcome.notChecked('It gave no version.', fix);
    return gte(version, OLDEST_GIT)
      ? outcome.ok(`Version ${version}.`)
      : outcome.problem(`Version ${version} is too old.`, fix);
  });
}

export function checkDataFolder(given: string | undefined): Promise<Finding> {
  return examine('Data folder', "Make it writable for the server's user, or name another.", () => {
    const dir = prepareDataDir(given);
    const { bavail, bsize } = statfsSync(dir);
    const detail = `${dir} is writable, with ${((bavail * bsize) / 1e9).toFixed(1)} GB free.`;
    if (bavail * bsize >= LOW_SPACE_BYTES) return outcome.ok(detail);
    return outcome.warning(detail, 'Make room: it holds a mirror of each repository. `callisto prune` frees some.');
  });
}

/** Only reads, so that trying a new release's doctor does not upgrade the database. `feeds` is absent if unknown. */
export async function checkDatabase(given: string | undefined): Promise<{ finding: Finding; feeds?: FeedState[] }> {
  const dir = locateDataDir(given);
  let feeds: FeedState[] | undefined;
  const finding = await examine('Database', 'See docs/operation.md.', async () => {
    if (!existsSync(databaseIn(dir))) {
      feeds = [];
      return outcome.notSetUp('There is none yet.', '`callisto serve` creates it.');
    }
    const store = await openStoreToRead(dir);
    feeds = await new Feeds(store).all().finally(() => store.destroy());
    return outcome.ok('It opens, and this release reads its format.');
  });
  return { finding, feeds };
}
