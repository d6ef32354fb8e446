import type { Migration } from 'kysely';

/** Run in order of name. A released migration is never edited or removed: add another. */
export const MIGRATIONS: Readonly<Record<string, Migration>> = {};
