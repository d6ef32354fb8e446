import type { Migration } from 'kysely';
import { jobs } from './0001-jobs.js';

/** Run in order of name. A released migration is never edited or removed: add another. */
export const MIGRATIONS: Readonly<Record<string, Migration>> = { '0001-jobs': jobs };
