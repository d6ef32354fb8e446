#!/usr/bin/env node
import { reportFailure } from './failure.js';
import { run } from './program.js';

// A reader that has seen enough, as `head` has, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') void reportFailure(error);
});

await run(process.argv.slice(2));
