import type { Migration } from 'kysely';

export const conversations: Migration = {
  async up(db) {
    await db.schema
      .createTable('questions')
      .addColumn('position', 'integer', (column) => column.primaryKey())
      .addColumn('id', 'text', (column) => column.notNull().unique())
      .addColumn('person', 'text', (column) => column.notNull())
      .addColumn('thread', 'text', (column) => column.notNull())
      .addColumn('asked_at', 'integer', (column) => column.notNull())
      .addColumn('admission', 'text', (column) => column.notNull())
      .addColumn('is_open', 'integer', (column) => column.notNull())
      .execute();
    await db.schema.createIndex('questions_by_person').on('questions').columns(['person', 'asked_at']).execute();
    await db.schema.createIndex('questions_by_time').on('questions').column('asked_at').execute();
    await db.schema
      .createTable('threads')
      .addColumn('key', 'text', (column) => column.primaryKey())
      .addColumn('memory', 'text', (column) => column.notNull())
      .execute();
  },
};
