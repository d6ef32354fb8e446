import { isDeepStrictEqual } from 'node:util';
import { type Cache, compileEstate, type FileTree, findProjects } from '../../dbt/index.js';
import type { Asset, Estate } from '../../estate/index.js';
import { compareEstates } from '../../impact/index.js';
import { foldersRead } from '../projects.js';
import type { Answer, Revision, Side, Status, Task } from './protocol.js';

/** All that a task can reach. */
export interface Host {
  readonly cache: Cache & { flush(): void };
  readonly read: (side: Side, paths: readonly string[]) => ReturnType<FileTree['read']>;
  readonly report: (status: Status) => void;
}

/** Plans are most of an estate's size, and mean nothing outside the analysis. */
function withoutInternals(asset: Asset, keepSql: boolean): Asset {
  if (asset.definition.kind !== 'query') return asset;
  const sql = keepSql ? asset.definition.full.sql : '';
  return { ...asset, definition: { kind: 'query', full: { sql, lines: [] } } };
}

export async function perform(task: Task, { cache, read, report }: Host): Promise<Answer> {
  const treeOf = (side: Side, { files }: Revision): FileTree => ({ files, read: (paths) => read(side, paths) });

  async function compile(side: Side, revision: Revision): Promise<Estate> {
    const estate = await compileEstate(
      treeOf(side, revision),
      { ...task.settings, abandoned: revision.abandoned },
      {
        cache,
        onWork: (file) => report({ kind: 'work', side, file }),
        onProgress: (stage, done, total) => report({ kind: 'progress', side, stage, done, total }),
      },
    );
    report({ kind: 'between' });
    cache.flush();
    return estate;
  }

  const { question } = task;
  switch (question.kind) {
    case 'lineage': {
      const estate = await compile('head', task.head);
      const assets = estate.assets.map((asset) => withoutInternals(asset, question.sql));
      return { kind: 'lineage', estate: { ...estate, assets } };
    }
    case 'impact': {
      const base = await compile('base', task.base);
      const head = isDeepStrictEqual(task.base, task.head) ? base : await compile('head', task.head);
      return { kind: 'impact', impact: compareEstates(base, head) };
    }
    case 'scope': {
      const folders = [treeOf('base', task.base), treeOf('head', task.head)].map((tree) =>
        foldersRead(tree, findProjects(tree, task.settings.dirs)),
      );
      return { kind: 'scope', folders: (await Promise.all(folders)).flat() };
    }
  }
}
