/** Gives the questions' engine its view of the store, the history and the estate. */
import { setImmediate } from 'node:timers/promises';
import { INDEX_IS_BEHIND, NOT_INDEXED, type Outside, type Past, type World } from '../ask/index.js';
import { InputError } from '../errors/input.js';
import { type Estate, type EstateGraph, graphOf } from '../estate/index.js';
import {
  findDefaultBranch,
  findMergeBase,
  openRepository,
  type Repository as Git,
  RepositoryError,
  resolveCommit,
} from '../git/index.js';
import { type History, openHistory, repositoryKeyOf } from '../history/index.js';
import { assetRuns } from '../history/runs/index.js';
import { readCoverage } from '../history/runs/outside.js';
import { namespacesOf } from '../impact/index.js';
import { locateFolder } from '../project/checkout.js';
import { type CodeOwners, readCodeOwners } from '../project/code-owners.js';
import { checkoutLineage } from '../project/lineage.js';
import { settingsOnDisk } from '../project/settings/load.js';
import { DEFAULT_SETTINGS, type Settings } from '../project/settings/schema.js';
import type { Workspace } from '../project/workspace.js';
import { type Commit, type PlaceOf, placesOn } from '../runtime/index.js';
import { Datasets, Feeds, type Store } from '../store/index.js';
import { configuredPlugins, type Interpreter } from './plugins.js';
import type { AskOptions, AskScope } from './scope.js';

export interface Host extends Pick<Workspace, 'store' | 'analyser'> {
  /** A server's. Without it, warnings go to standard error as plain text. */
  readonly log?: { warn(message: string): void };
}

/** Enough for six weeks of a job that runs every ten minutes. */
const RUNS_READ = 8000;

interface Repository {
  readonly key: string;
  readonly settings: Settings;
  readonly codeOwners?: CodeOwners;
  readonly git?: Git;
}

/** A project that is not in git, or has no commit yet, still has lineage. */
function withoutGit(error: unknown): undefined {
  if (!(error instanceof RepositoryError || error instanceof InputError)) throw error;
}

async function hasGoneOn(git: Git, { sha }: Commit): Promise<boolean> {
  const tip = await resolveCommit(git, await findDefaultBranch(git));
  return tip !== sha && (await findMergeBase(git, await resolveCommit(git, sha), tip)) === sha;
}

async function repositoryOf(store: Store, scope: AskScope): Promise<Repository> {
  if (scope.kind === 'repository') return { ...scope, settings: scope.settings ?? DEFAULT_SETTINGS };
  const folder = locateFolder(scope.project);
  const git = await openRepository(folder).catch(withoutGit);
  return {
    git,
    key: git ? await repositoryKeyOf(store, scope.project) : '',
    settings: settingsOnDisk(scope.config, [folder, git?.root ?? folder]),
    codeOwners: git && (await readCodeOwners(git, 'HEAD').catch(withoutGit)),
  };
}

/** SQLite answers without yielding, so a step that was reported would not be sent until the whole answer is. */
const inTurn = <T>(read: () => Promise<T>): Promise<T> => setImmediate().then(read);

function pastOf(history: History, complete: boolean, isBehind?: boolean): Past {
  let line: Promise<Commit[]> | undefined;
  let places: Promise<PlaceOf> | undefined;
  const commits = () => (line ??= history.commits());
  return {
    ...history,
    complete,
    isBehind,
    at: (time) => inTurn(() => history.at(time)),
    atCommit: (sha) => inTurn(() => history.atCommit(sha)),
    commits,
    places: () => (places ??= commits().then((all) => placesOn(all.map(({ sha }) => sha)))),
  };
}

export async function openWorld(
  host: Host,
  scope: AskScope,
  options: AskOptions,
): Promise<{ world: World; notes: string[]; interpreter?: Interpreter; history: History; workTree?: Estate }> {
  const { store, log } = host;
  const { now = Date.now(), onStep } = options;
  const { key, settings, codeOwners, git } = await repositoryOf(store, scope);
  const history = openHistory(store, key);
  const { tip, complete } = await history.status();
  const indexed = tip && ((await history.at(now)) ?? (await history.at()));
  const isBehind = git && tip && (await hasGoneOn(git, tip).catch(withoutGit));

  const head =
    scope.kind === 'repository'
      ? scope.head
      : indexed
        ? undefined
        : await checkoutLineage(host, { ...scope, sql: true });
  const graph: EstateGraph | undefined = head ? graphOf(head) : indexed;
  if (!graph) throw new InputError('This repository is not indexed yet. Ask again in a few minutes.');
  const warn = log && ((message: string) => log.warn(message));
  const { logs, interpreter } = options.plugins ?? (await configuredPlugins(settings, undefined, warn));
  const world: World = {
    now,
    timezone: settings.timezone,
    graph,
    past: indexed && pastOf(history, complete, isBehind),
    outside: (asOf): Outside => new Datasets(store, asOf),
    runs: (of, since, until) =>
      inTurn(() =>
        assetRuns(
          store,
          { id: '', name: '', relation: '', ...of, dialect: graph.dialect },
          { since, until, limit: RUNS_READ },
        ),
      ),
    feeds: () => new Feeds(store).all(),
    async coverage() {
      const estate = head ?? (await indexed?.estate());
      return readCoverage(store, estate ? namespacesOf(estate) : [], now);
    },
    codeOwners,
    logs,
    onStep,
  };
  const notes = isBehind ? [INDEX_IS_BEHIND] : indexed || scope.kind === 'repository' ? [] : [NOT_INDEXED];
  return { world, notes, interpreter, history, workTree: indexed ? undefined : head };
}
