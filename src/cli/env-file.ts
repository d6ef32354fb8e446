import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { readVariables, setDefaults, VARIABLES } from '../environment/index.js';
import { warn } from './output.js';

/** Every command reads `.env` first, so that they all use the same data folder and connectors. */
export async function loadEnvFile(command: Command): Promise<void> {
  // Most runs have none, and need not load the code that checks one.
  if (!readVariables(VARIABLES.paths).CALLISTO_ENV_FILE && !existsSync('.env')) return;
  const { EnvFile } = await import('../project/settings/env-file.js');
  // `doctor` is run in the server's own folder too, whose `.env` it must read as `serve` does.
  const { project = command.name() === 'doctor' ? undefined : '.' } = command.opts<{ project?: string }>();
  const analysed = command.options.some(({ long }) => long === '--project') ? project : undefined;
  setDefaults(await new EnvFile().load(analysed, (message) => warn(`warning: ${message}`)));
}
