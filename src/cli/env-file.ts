import type { Command } from 'commander';
import { warn } from './output.js';

/** Has an operator's command, and those below it, read `.env` first. No command that analyses a checkout does. */
export function withEnvFile(command: Command): Command {
  return command.hook('preAction', async () => {
    const { EnvFile } = await import('../project/settings/env-file.js');
    const warning = await new EnvFile(process.env).loadInto(process.env);
    if (warning) warn(`warning: ${warning}`);
  });
}
