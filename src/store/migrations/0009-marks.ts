import type { Migration } from 'kysely';

export const marks: Migration = {
  async up(db) {
    await db.schema
      .createTable('marks')
      .addColumn('name', 'text', (column) => column.primaryKey())
      .addColumn('at', 'integer', (column) => column.notNull())
      .execute();
    await db.schema.createIndex('jobs_by_lane').on('jobs').column('lane').execute();
  },
};
