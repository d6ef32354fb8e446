import type { Command } from 'commander';
import { type ProjectOptions, withProjectOptions } from '../options.js';
import { print, printJson, wantsColour } from '../output.js';
import { inWorkspace } from '../session.js';

async function runtime(model: string, versions: string[], options: ProjectOptions): Promise<void> {
  const { checkoutRuntime } = await import('../../review/checkout-runtime.js');
  const result = await inWorkspace(options, (workspace) => checkoutRuntime(workspace, { ...options, model, versions }));
  if (options.format === 'json') return printJson(result);
  const { renderModelRuntime } = await import('../../report/index.js');
  print(renderModelRuntime(result, wantsColour()));
}

export function addRuntime(program: Command): void {
  const command = program
    .command('runtime')
    .summary("compare a model's runs, version against version")
    .description('Compare the duration, rows, bytes, records read and credits of two versions of a model.')
    .argument('<model>', 'a name, relation or id')
    .argument('[versions...]', 'two versions (default: the last two that ran in production)')
    .addHelpText(
      'after',
      `
Examples:
  callisto runtime core.orders           the last two versions that ran
  callisto runtime orders V0044 V0046    these two; \`callisto index\` numbers them`,
    );
  withProjectOptions(command, ['terminal', 'json']).action(runtime);
}
