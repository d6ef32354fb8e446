import type { Command } from 'commander';
import { type CommonOptions, withCommonOptions } from '../options.js';
import { print, printJson } from '../output.js';

type Options = CommonOptions & Readonly<Record<'user' | 'role' | 'warehouse', string>>;

const BEFORE = "-- Run as ACCOUNTADMIN. None of this gives access to a table's rows.";
const AFTER = `-- Then give the user a public key (ALTER USER … SET RSA_PUBLIC_KEY) or a programmatic access token, and set
-- CALLISTO_SNOWFLAKE_ACCOUNT, CALLISTO_SNOWFLAKE_USER, and CALLISTO_SNOWFLAKE_PRIVATE_KEY_PATH or CALLISTO_SNOWFLAKE_TOKEN.`;

export function addSetup(program: Command): void {
  const command = program
    .command('setup')
    .description('print what a connector needs to be granted')
    .command('snowflake')
    .description('Print the least grants that Callisto needs. Nothing is run.')
    .option('--user <name>', 'the service user', 'CALLISTO')
    .option('--role <name>', 'its role', 'CALLISTO')
    .option('--warehouse <name>', 'an existing warehouse for its queries', 'COMPUTE_WH');
  withCommonOptions(command, ['terminal', 'json']).action(async (options: Options) => {
    const { snowflakeGrants } = await import('../../app/index.js');
    const statements = snowflakeGrants(options);
    if (options.format === 'json') printJson({ statements });
    else print([BEFORE, ...statements, AFTER].join('\n'));
  });
}
