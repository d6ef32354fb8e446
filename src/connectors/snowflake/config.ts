import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { type Environment, isSecure, optionalText, readVariables, secret, verbatim } from '../../environment/index.js';
import { ConnectorError } from '../connector.js';
import type { ConnectionOptions } from './driver.js';

export interface SnowflakeConfig {
  readonly connection: ConnectionOptions;
  /** Read at each login, so that a key's file can be replaced while the server runs. */
  credentials(): ConnectionOptions;
  readonly isLoopback: boolean;
  /** How far back the first sync reads. */
  readonly historyDays: number;
}

const PREFIX = 'CALLISTO_SNOWFLAKE_';
const BAD_DAYS = 'must be a whole number from 1 to 365.';

export const VARIABLES = z.object({
  CALLISTO_SNOWFLAKE_ACCOUNT: z
    .string('is not set. Set it to the account identifier, such as myorg-myaccount.')
    .overwrite((account) => account.replace(/^https:\/\/|\.snowflakecomputing\.com\/?$/gi, ''))
    .regex(/^\w[\w-]*(\.[\w-]+)*$/, 'must be an account identifier, such as myorg-myaccount.'),
  CALLISTO_SNOWFLAKE_HISTORY_DAYS: z.coerce
    .number(BAD_DAYS)
    .int(BAD_DAYS)
    .min(1, BAD_DAYS)
    .max(365, BAD_DAYS)
    .default(95),
  CALLISTO_SNOWFLAKE_URL: z
    .string()
    .transform((text) => URL.parse(text))
    .refine(
      (url) => url && isSecure(url),
      "must start with https://. Correct it, or unset it to use the account's usual address.",
    )
    .optional(),
  CALLISTO_SNOWFLAKE_USER: z.string("is not set. Set it to the user's login name."),
  CALLISTO_SNOWFLAKE_ROLE: optionalText(),
  CALLISTO_SNOWFLAKE_WAREHOUSE: optionalText(),
  CALLISTO_SNOWFLAKE_TOKEN: secret(optionalText()),
  CALLISTO_SNOWFLAKE_PRIVATE_KEY: secret(optionalText()),
  CALLISTO_SNOWFLAKE_PRIVATE_KEY_PATH: optionalText(),
  CALLISTO_SNOWFLAKE_PRIVATE_KEY_PASSPHRASE: secret(verbatim(optionalText())),
});

function keyFile(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    throw new ConnectorError(`${PREFIX}PRIVATE_KEY_PATH names no file that can be read. Set it to the key's path.`);
  }
}

function credentials({
  CALLISTO_SNOWFLAKE_TOKEN: token,
  CALLISTO_SNOWFLAKE_PRIVATE_KEY: inline,
  CALLISTO_SNOWFLAKE_PRIVATE_KEY_PATH: path,
  CALLISTO_SNOWFLAKE_PRIVATE_KEY_PASSPHRASE: passphrase = '',
}: z.output<typeof VARIABLES>): ConnectionOptions {
  if ([token, inline, path].filter(Boolean).length !== 1)
    throw new ConnectorError(`Set exactly one of ${PREFIX}PRIVATE_KEY_PATH, ${PREFIX}PRIVATE_KEY and ${PREFIX}TOKEN.`);
  if (token) return { authenticator: 'PROGRAMMATIC_ACCESS_TOKEN', token };
  const key = path ? keyFile(path) : (inline ?? '').replaceAll('\\n', '\n');
  try {
    const parsed = createPrivateKey({ key, passphrase });
    return { authenticator: 'SNOWFLAKE_JWT', privateKey: parsed.export({ type: 'pkcs8', format: 'pem' }).toString() };
  } catch {
    throw new ConnectorError(
      `Snowflake's private key cannot be read. It must be in PEM form; if it is encrypted, check ${PREFIX}PRIVATE_KEY_PASSPHRASE.`,
    );
  }
}

/** Undefined when Snowflake is not set up at all. */
export function readConfig(env: Environment): SnowflakeConfig | undefined {
  if (!Object.entries(env).some(([name, value]) => name.startsWith(PREFIX) && value?.trim())) return undefined;
  const given = readVariables(VARIABLES, env, ConnectorError);
  const url = given.CALLISTO_SNOWFLAKE_URL;
  return {
    connection: {
      account: given.CALLISTO_SNOWFLAKE_ACCOUNT,
      username: given.CALLISTO_SNOWFLAKE_USER,
      accessUrl: url?.origin,
      role: given.CALLISTO_SNOWFLAKE_ROLE,
      warehouse: given.CALLISTO_SNOWFLAKE_WAREHOUSE,
    },
    credentials: () => credentials(given),
    isLoopback: ['127.0.0.1', 'localhost', '[::1]'].includes(url?.hostname ?? ''),
    historyDays: given.CALLISTO_SNOWFLAKE_HISTORY_DAYS,
  };
}
