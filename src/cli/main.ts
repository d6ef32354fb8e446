#!/usr/bin/env node
import { CommanderError } from 'commander';
import { reportFailure } from './failure.js';
import { createProgram } from './program.js';
import { EXIT } from './status.js';

// A reader that has seen enough, as `head` has, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') void reportFailure(error);
});

// Sets the status and lets the process end by itself: `process.exit` would cut piped output short.
try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  else await reportFailure(error);
}
