import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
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

type Env = Readonly<Record<string, string | undefined>>;

const PREFIX = 'CALLISTO_SNOWFLAKE_';
const DEFAULT_HISTORY_DAYS = 95;
const MAX_HISTORY_DAYS = 365;

const read = (env: Env, name: string): string | undefined => env[PREFIX + name]?.trim() || undefined;

function required(env: Env, name: string, what: string): string {
  const value = read(env, name);
  if (!value) throw new ConnectorError(`${PREFIX}${name} is not set. Set it to ${what}.`);
  return value;
}

function keyFile(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    throw new ConnectorError(`${PREFIX}PRIVATE_KEY_PATH names no file that can be read. Set it to the key's path.`);
  }
}

function credentials(env: Env): ConnectionOptions {
  const [token, inline, path] = ['TOKEN', 'PRIVATE_KEY', 'PRIVATE_KEY_PATH'].map((name) => read(env, name));
  if ([token, inline, path].filter(Boolean).length !== 1)
    throw new ConnectorError(`Set exactly one of ${PREFIX}PRIVATE_KEY_PATH, ${PREFIX}PRIVATE_KEY and ${PREFIX}TOKEN.`);
  if (token) return { authenticator: 'PROGRAMMATIC_ACCESS_TOKEN', token };
  const key = path ? keyFile(path) : (inline ?? '').replaceAll('\\n', '\n');
  try {
    const parsed = createPrivateKey({ key, passphrase: env[`${PREFIX}PRIVATE_KEY_PASSPHRASE`] ?? '' });
    return { authenticator: 'SNOWFLAKE_JWT', privateKey: parsed.export({ type: 'pkcs8', format: 'pem' }).toString() };
  } catch {
    throw new ConnectorError(
      `Snowflake's private key cannot be read. It must be in PEM form; if it is encrypted, check ${PREFIX}PRIVATE_KEY_PASSPHRASE.`,
    );
  }
}

function address(env: Env): { accessUrl?: string; isLoopback: boolean } {
  const given = read(env, 'URL');
  if (!given) return { isLoopback: false };
  const url = URL.parse(given);
  const isLoopback = ['127.0.0.1', 'localhost', '[::1]'].includes(url?.hostname ?? '');
  if (url?.protocol !== 'https:' && !(url?.protocol === 'http:' && isLoopback))
    throw new ConnectorError(
      `${PREFIX}URL must start with https://. Correct it, or unset it to use the account's usual address.`,
    );
  return { accessUrl: url.origin, isLoopback };
}

/** Undefined when Snowflake is not set up at all. */
export function readConfig(env: Env): SnowflakeConfig | undefined {
  if (!Object.entries(env).some(([name, value]) => name.startsWith(PREFIX) && value?.trim())) return undefined;
  const account = required(env, 'ACCOUNT', 'the account identifier, such as myorg-myaccount').replace(
    /^https:\/\/|\.snowflakecomputing\.com\/?$/gi,
    '',
  );
  if (!/^\w[\w-]*(\.[\w-]+)*$/.test(account))
    throw new ConnectorError(`${PREFIX}ACCOUNT must be an account identifier, such as myorg-myaccount.`);
  const historyDays = Number(read(env, 'HISTORY_DAYS') ?? DEFAULT_HISTORY_DAYS);
  if (!Number.isInteger(historyDays) || historyDays < 1 || historyDays > MAX_HISTORY_DAYS)
    throw new ConnectorError(`${PREFIX}HISTORY_DAYS must be a whole number from 1 to ${MAX_HISTORY_DAYS}.`);
  const { accessUrl, isLoopback } = address(env);
  const username = required(env, 'USER', "the user's login name");
  const session = { role: read(env, 'ROLE'), warehouse: read(env, 'WAREHOUSE') };
  return {
    connection: { account, username, accessUrl, ...session },
    credentials: () => credentials(env),
    isLoopback,
    historyDays,
  };
}
