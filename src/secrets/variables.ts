export const WEB_SECRETS = ['CALLISTO_WEB_TOKEN', 'GITHUB_CLIENT_SECRET'];

/** Every variable that holds a token, a key or a password. */
export const SECRET_VARIABLES: readonly string[] = [
  'PRIVATE_KEY',
  'WEBHOOK_SECRET',
  'GITHUB_TOKEN',
  'CALLISTO_INGEST_TOKEN',
  'CALLISTO_METRICS_TOKEN',
  ...WEB_SECRETS,
  'CALLISTO_AIRFLOW_PASSWORD',
  'CALLISTO_AIRFLOW_TOKEN',
  'CALLISTO_DATADOG_API_KEY',
  'CALLISTO_DATADOG_APP_KEY',
  'CALLISTO_MODEL_API_KEY',
  'CALLISTO_SLACK_APP_TOKEN',
  'CALLISTO_SLACK_BOT_TOKEN',
  'CALLISTO_SLACK_SIGNING_SECRET',
  'CALLISTO_SNOWFLAKE_PRIVATE_KEY',
  'CALLISTO_SNOWFLAKE_PRIVATE_KEY_PASSPHRASE',
  'CALLISTO_SNOWFLAKE_TOKEN',
];

/** As much the process's own state as the environment that it was taken from. */
const withdrawn: NodeJS.ProcessEnv = {};

/** Takes the secrets out of `process.env`, where every child process and library could read them. */
export function withdrawSecrets(): void {
  for (const name of SECRET_VARIABLES) {
    if (name in process.env) withdrawn[name] = process.env[name];
    delete process.env[name];
  }
}

/** The environment as the operator gave it, for what reads its settings after `withdrawSecrets`. */
export const operatorEnvironment = (): NodeJS.ProcessEnv => ({ ...withdrawn, ...process.env });

export const secretValues = (): string[] =>
  SECRET_VARIABLES.flatMap((name) => (process.env[name] ?? withdrawn[name])?.trim() ?? []);
