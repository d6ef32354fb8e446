import type { Command } from 'commander';
import { printable } from '../failure.js';
import { lineageJson, renderedSql } from '../lineage-json.js';
import { type ProjectOptions, withProjectOptions } from '../options.js';
import { print, printJson, wantsColour } from '../output.js';
import { inSession } from '../session.js';

interface LineageOptions extends ProjectOptions {
  readonly sql?: boolean;
}

async function lineage(name: string | undefined, options: LineageOptions): Promise<void> {
  const { estate, assets } = await inSession(options, async ({ app, analyser, onProgress }) => {
    const estate = await app.checkoutLineage({ analyser }, { ...options, onProgress });
    return { estate, assets: name === undefined ? estate.assets : app.selectAssets(estate, name) };
  });
  if (options.format === 'json') return printJson(lineageJson(estate, assets, options.sql ?? false));
  const { renderLineage } = await import('../../report/index.js');
  print(renderLineage(estate, assets, { colour: wantsColour() }));
  for (const asset of options.sql ? assets : []) {
    const sql = renderedSql(asset);
    if (sql !== undefined) print(printable(`\n-- ${asset.id}\n${sql.trim()}`));
  }
}

export function addLineage(program: Command): void {
  const command = program
    .command('lineage')
    .summary('show where each column comes from')
    .description('Show the columns that each column is computed from, and those that decide the rows. It needs no git.')
    .argument('[name]', 'a name, dbt id, relation or model.column (default: every asset)')
    .option('--sql', 'also print each rendered query')
    .addHelpText(
      'after',
      `
Examples:
  callisto lineage orders                          one model
  callisto lineage orders.amount                   one column
  callisto lineage --catalog target/catalog.json   expand stars over sources
  callisto lineage --sql --format json             everything, for a program`,
    );
  withProjectOptions(command, ['terminal', 'json']).action(lineage);
}
