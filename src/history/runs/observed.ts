/** Puts the relations that production was seen to have in the place of assumed ones. */
import { dialectOf, type Estate } from '../../estate/index.js';
import type { JobBranch, JobChange, JobSide, Outline } from '../../impact/index.js';
import { relationInKey, warehouseOf } from '../../runtime/index.js';
import { Relations, type Store } from '../../store/index.js';

export async function withObservedRelations(store: Store, estate: Estate): Promise<Estate> {
  const assumed = estate.assets.flatMap((asset) =>
    asset.assumed ? { ...asset, dialect: dialectOf(estate, asset) } : [],
  );
  const observed = await new Relations(store).observed(assumed);
  const assets = estate.assets.map((asset) => {
    const key = observed.get(asset.id);
    return key === undefined ? asset : { ...asset, relation: relationInKey(key), assumed: undefined };
  });
  return { ...estate, assets };
}

const scansOf = ({ before, after }: JobChange) =>
  [before?.full, before?.incremental, after.full, after.incremental].flatMap((branch) => branch?.scans ?? []);

/** For the jobs themselves and for the tables that they scan, by whose sizes their cost is estimated. */
export async function asObserved(
  store: Store,
  jobs: readonly JobChange[],
  outline: Outline | undefined,
): Promise<readonly JobChange[]> {
  if (!outline) return jobs;
  const wanted = new Set(jobs.flatMap((job) => [job.id, ...scansOf(job).map(({ asset }) => asset)]));
  const all = [...outline.assets, ...outline.former].filter(({ id }) => wanted.has(id));
  const assets = new Map(all.map((asset) => [asset.id, { ...asset, dialect: dialectOf(outline, asset) }]));
  const observed = await new Relations(store).observed([...assets.values()]);
  const place = (id: string, relation: string): string => {
    const key = assets.get(id)?.relation === relation ? observed.get(id) : undefined;
    return key === undefined ? relation : relationInKey(key);
  };
  const branch = (own: JobBranch): JobBranch => ({
    ...own,
    scans: own.scans?.map((scan) => ({ ...scan, relation: place(scan.asset, scan.relation) })),
  });
  return jobs.map((job) => {
    const side = ({ full, incremental, relation, ...rest }: JobSide): JobSide => ({
      ...rest,
      relation: place(job.id, relation),
      full: branch(full),
      incremental: incremental && branch(incremental),
    });
    const key = observed.get(job.id);
    const known = key !== undefined && { assumed: undefined, dialect: warehouseOf(key) ?? job.dialect };
    return { ...job, ...known, before: job.before && side(job.before), after: side(job.after) };
  });
}
