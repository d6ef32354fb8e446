import type { Command } from 'commander';
import { InputError } from '../../errors/index.js';
import type { FeedState } from '../../runtime/index.js';
import { operatorEnvironment } from '../../secrets/index.js';
import { exitOnceFlushed } from '../exit.js';
import { printable } from '../failure.js';
import { type CommonOptions, configOption, withCommonOptions } from '../options.js';
import { print, printJson, warn } from '../output.js';
import { inWorkspace } from '../session.js';

function describe({ feed, watermark, problem }: FeedState): string {
  const reach = watermark === undefined ? 'nothing read yet' : `read up to ${new Date(watermark).toISOString()}`;
  return problem ? `${feed}: gap, ${reach}. ${problem}` : `${feed}: ${reach}`;
}

async function sync(options: CommonOptions & { readonly config?: string }): Promise<void> {
  const { planSync } = await import('../../ingest/sync-plan.js');
  const { syncOnce } = await import('../../ingest/sync.js');
  const plan = planSync(operatorEnvironment(), options.config);
  if (!plan)
    throw new InputError(
      'No connector is set up. Set CALLISTO_SNOWFLAKE_ACCOUNT (see `callisto setup snowflake`) or CALLISTO_AIRFLOW_URL.',
    );
  const onFault = (feed: string, error: unknown) => warn(`${feed}: ${String(error)}`);
  await inWorkspace(options, async ({ store }) => {
    const feeds = await syncOnce(store, await plan.connectors(), { deadlineMs: plan.deadlineMs, onFault });
    if (options.format === 'json') printJson({ feeds });
    else print(printable(feeds.map(describe).join('\n')));
  }).finally(exitOnceFlushed);
}

export function addSync(program: Command): void {
  const command = program
    .command('sync')
    .summary('read run history from Snowflake and Airflow')
    .description(
      'Read what is new from every connector that the environment sets up. A feed that fails is listed as a gap.',
    )
    .addOption(configOption());
  withCommonOptions(command, ['terminal', 'json']).action(sync);
}
