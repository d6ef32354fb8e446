import type { Command } from 'commander';
import type { InitRequest } from '../../setup/index.js';
import { printable } from '../failure.js';
import { type CommonOptions, projectOption, withCommonOptions } from '../options.js';
import { print, printJson } from '../output.js';

async function init(options: CommonOptions & InitRequest): Promise<void> {
  const { initSettings, SCHEMA_LINE } = await import('../../setup/index.js');
  const result = await initSettings(options);
  if (options.format === 'json') return printJson(result);
  const { file, created, schemaFile, projects } = result;
  const folders = projects.map((folder) => (folder === '.' ? "the repository's root" : folder)).join(', ');
  const lines = created
    ? [
        `Wrote ${[file, schemaFile].filter(Boolean).join(' and ')}.`,
        `Found dbt in: ${folders}.`,
        'Set `dialect` and `target` to match production, preview the reports with `callisto replay`, then commit it.',
      ]
    : [`Wrote ${schemaFile}. ${file} was left as it is. Editors use the schema if it starts with:`, SCHEMA_LINE];
  print(printable(lines.join('\n')));
}

export function addInit(program: Command): void {
  const command = program
    .command('init')
    .summary('write a commented .callisto.yml')
    .description("Write .callisto.yml at the repository's root, with every setting at its default, and explained.")
    .addOption(projectOption())
    .option('--schema', "also write its JSON Schema beside it, for an editor's completion and checks");
  withCommonOptions(command, ['terminal', 'json']).action(init);
}
