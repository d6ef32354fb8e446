/** The endings of the files that SQLite keeps beside a database. They move and go with it. */
export const SIDE_FILES = ['-wal', '-shm', '-journal'] as const;
