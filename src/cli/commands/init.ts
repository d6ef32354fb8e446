import type { Command } from 'commander';
import type { InitRequest } from '../../setup/index.js';
import { printable } from '../failure.js';
import { type ProjectOptions, projectOption, withCommonOptions } from '../options.js';
import { print, printJson } from '../output.js';
import { inProject } from '../session.js';

async function init(options: ProjectOptions & InitRequest): Promise<void> {
  const { initSettings, SCHEMA_LINE } = await import('../../setup/index.js');
  const { found, ...result } = await inProject(options, (project) => initSettings(project, options));
  if (options.format === 'json') return printJson(result);
  const [{ targetsLine }, { plainText }] = await Promise.all([
    import('../../report/targets.js'),
    import('../../report/text.js'),
  ]);
  const read = Object.entries(found).map(([dir, each]) => ({ ...each, dir, name: dir }));
  const first = read.some(({ assumed }) => assumed.length > 0)
    ? 'Correct and uncomment what was assumed'
    : 'Check `dialect` and `target` against production';
  const { file, created, schemaFile, projects } = result;
  const folders = projects.map((folder) => (folder === '.' ? "the repository's root" : folder)).join(', ');
  const lines = created
    ? [
        `Wrote ${[file, schemaFile].filter(Boolean).join(' and ')}.`,
        `Found dbt in: ${folders}.`,
        plainText(targetsLine(read) ?? ''),
        `${first}, preview the reports with \`callisto replay\`, then commit it.`,
      ]
    : [`Wrote ${schemaFile}. ${file} was left as it is. Editors use the schema if it starts with:`, SCHEMA_LINE];
  print(printable(lines.join('\n')));
}

export function addInit(program: Command): void {
  const command = program
    .command('init')
    .summary('write a commented .callisto.yml')
    .description(
      "Write .callisto.yml at the repository's root, with each project's dialect and target as found, and every setting explained.",
    )
    .addOption(projectOption())
    .option('--schema', "also write its JSON Schema beside it, for an editor's completion and checks");
  withCommonOptions(command, ['terminal', 'json']).action(init);
}
