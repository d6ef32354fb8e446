import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { Store } from './database.js';

/** The types of what a caller keeps. Each is plain JSON. */
interface Kept {
  readonly pull: object;
  readonly summary: { readonly id: string; readonly createdAt: number };
  readonly body: object;
  readonly actuals: object;
}

export const reviewedRepositories = (store: Store) => store.selectFrom('repositories').selectAll().execute();

/** One repository's pull requests, and the reports that each was given. */
export class PullRecords<Types extends Kept> {
  constructor(
    private readonly store: Store,
    private readonly repositoryId: number,
  ) {}

  async nameRepository(name: string, url: string | undefined): Promise<void> {
    await this.store.replaceInto('repositories').values({ id: this.repositoryId, name, url }).execute();
  }

  /** A report with the same id is replaced, and becomes the newest. */
  async add(number: number, pull: Types['pull'], summary: Types['summary'], body: Types['body']): Promise<void> {
    const key = this.keyOf(number);
    const fields = { details: JSON.stringify(pull), updated_at: summary.createdAt };
    const report = {
      id: summary.id,
      summary: JSON.stringify(summary),
      body: await promisify(gzip)(JSON.stringify(body)),
    };
    await this.store.transaction().execute(async (transaction) => {
      await transaction
        .replaceInto('pulls')
        .values({ ...key, ...fields })
        .execute();
      await transaction
        .replaceInto('pull_reports')
        .values({ ...key, ...report })
        .execute();
    });
  }

  /** Does nothing for one that has no report. */
  async update(number: number, pull: Types['pull'], at = 0): Promise<void> {
    await this.updating(number)
      .set((row) => ({ details: JSON.stringify(pull), updated_at: row.fn<number>('max', ['updated_at', row.val(at)]) }))
      .execute();
  }

  async saveActuals(number: number, actuals: Types['actuals']): Promise<void> {
    await this.updating(number)
      .set({ actuals: JSON.stringify(actuals) })
      .execute();
  }

  async all(): Promise<(Types['pull'] & { updatedAt: number })[]> {
    const rows = await this.pulls().select(['details', 'updated_at']).orderBy('updated_at', 'desc').execute();
    return rows.map(({ details, updated_at }) => ({
      ...(JSON.parse(details) as Types['pull']),
      updatedAt: updated_at,
    }));
  }

  async get(
    number: number,
  ): Promise<{ pull: Types['pull'] & { updatedAt: number }; actuals?: Types['actuals'] } | undefined> {
    const row = await this.pulls().selectAll().where('number', '=', number).executeTakeFirst();
    return (
      row && {
        pull: { ...(JSON.parse(row.details) as Types['pull']), updatedAt: row.updated_at },
        actuals: row.actuals === null ? undefined : (JSON.parse(row.actuals) as Types['actuals']),
      }
    );
  }

  /** Newest first. */
  async summaries(number: number): Promise<Types['summary'][]> {
    const rows = await this.reports(number).select('summary').orderBy('position', 'desc').execute();
    return rows.map(({ summary }) => JSON.parse(summary) as Types['summary']);
  }

  async body(number: number, id: string): Promise<Types['body'] | undefined> {
    const row = await this.reports(number).select('body').where('id', '=', id).executeTakeFirst();
    return row && (JSON.parse((await promisify(gunzip)(row.body)).toString()) as Types['body']);
  }

  private keyOf(number: number) {
    return { repository_id: this.repositoryId, number };
  }

  private pulls() {
    return this.store.selectFrom('pulls').where('repository_id', '=', this.repositoryId);
  }

  private updating(number: number) {
    return this.store.updateTable('pulls').where((where) => where.and(this.keyOf(number)));
  }

  private reports(number: number) {
    return this.store.selectFrom('pull_reports').where((where) => where.and(this.keyOf(number)));
  }
}
