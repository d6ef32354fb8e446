/** The only file that may import snowflake-sdk. */
export type { Connection, ConnectionOptions, RowStatement } from 'snowflake-sdk';

/** Without these, merely importing the driver probes cloud metadata addresses and loads a native addon. */
const SWITCHES = [
  'SNOWFLAKE_DISABLE_PLATFORM_DETECTION',
  'SNOWFLAKE_DISABLE_MINICORE',
  'SF_TELEMETRY_DISABLE_CONNECTION_SHAPE',
];

export async function loadDriver(options: { readonly useEnvProxy: boolean }): Promise<typeof import('snowflake-sdk')> {
  for (const name of SWITCHES) process.env[name] = 'true';
  const { default: driver } = await import('snowflake-sdk');
  driver.configure({
    ...options,
    disableOCSPChecks: true,
    // It would write snowflake.log in the current folder.
    logLevel: 'OFF',
    // Its own parser evaluates what is not JSON.
    jsonColumnVariantParser: (text: string): unknown => JSON.parse(text),
  });
  return driver;
}
