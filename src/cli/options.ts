import { type Command, Option } from 'commander';

export type Format = 'terminal' | 'markdown' | 'json';

export interface CommonOptions {
  readonly format: Format;
  readonly dataDir?: string;
}

export interface ProjectOptions extends CommonOptions {
  readonly project?: string;
  readonly config?: string;
  readonly catalog?: string;
  readonly manifest?: string;
}

export function withCommonOptions(command: Command, formats: readonly Format[]): Command {
  return command
    .addOption(new Option('--format <format>', 'what to print').choices(formats).default('terminal'))
    .option(
      '--data-dir <dir>',
      "where to keep the database and cache (default: CALLISTO_DATA_DIR, or your user's data folder)",
    );
}

export function withProjectOptions(command: Command, formats: readonly Format[]): Command {
  command
    .option('--project <dir>', 'a dbt project, or a folder holding several (default: the current one)')
    .option('--config <file>', 'settings to use instead of .callisto.yml')
    .option('--catalog <file>', "dbt's catalog.json, which gives the columns of sources")
    .option('--manifest <file>', "dbt's manifest.json, for models that need the warehouse to render");
  return withCommonOptions(command, formats);
}
