import type { Migration } from 'kysely';

export const openPulls: Migration = {
  async up(db) {
    await db.schema
      .createTable('open_pulls')
      .addColumn('repository_id', 'integer', (column) => column.notNull())
      .addColumn('number', 'integer', (column) => column.notNull())
      .addColumn('base_branch', 'text', (column) => column.notNull())
      .addColumn('footprint', 'text', (column) => column.notNull())
      .addColumn('shown', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('open_pulls_key', ['repository_id', 'number'])
      .execute();
  },
};
