import { createPrivateKey } from 'node:crypto';
import { getPrivateKey } from '@probot/get-private-key';
import { z } from 'zod';
import { InputError } from '../errors/input.js';

export const WEBHOOK_PATH = '/api/github/webhooks';

export interface ServerConfig {
  readonly appId: number;
  readonly privateKey: string;
  readonly secret: string;
  readonly host: string;
  readonly port: number;
  readonly apiUrl: string;
  /** Where people sign in. */
  readonly webUrl: string;
  readonly logLevel: string;
  readonly retryMs: number;
}

const NO_SECRET =
  'must be set, or anyone could send webhooks. Make one with `openssl rand -hex 32`, and enter the same value under "Webhook secret" in the App\'s settings.';
const NO_KEY =
  'PRIVATE_KEY must hold the App\'s private key, or PRIVATE_KEY_PATH name its .pem file. Generate one under "Private keys" in the App\'s settings.';
const BAD_KEY =
  'PRIVATE_KEY is not a private key. Give all of the .pem file, in double quotes or as base64 on one line, or name the file with PRIVATE_KEY_PATH instead.';
const BAD_KEY_FILE =
  "PRIVATE_KEY_PATH must name the App's .pem file, which this user must be able to read. A relative path starts from the current folder, and ~ is not expanded.";
const NO_APP = 'No GitHub App is set up here. `callisto setup github` registers one, and writes all three to .env.';
const BAD_PORT = 'must be a whole number from 0 to 65535.';
const BAD_RETRY = 'must be a number of seconds above 0, and at most 60.';
const BAD_APP_ID = 'must be the number shown as "App ID" in the App\'s settings.';
const BAD_HOST = 'must be a host alone, such as github.example.com.';

export const RETRY_SECONDS = z.coerce.number(BAD_RETRY).positive(BAD_RETRY).max(60, BAD_RETRY).default(1);

const SERVER = z.object({
  GHE_HOST: z
    .string()
    .refine((host) => /^[^\s/@?#]+$/.test(host) && URL.canParse(`https://${host}`), BAD_HOST)
    .optional(),
  GHE_PROTOCOL: z.enum(['https', 'http'], 'must be https or http.').default('https'),
});

const VARIABLES = z.object({
  WEBHOOK_SECRET: z
    .string(NO_SECRET)
    .refine(
      (secret) => secret.trim() !== 'development',
      `is Probot's public default. A secret of your own ${NO_SECRET}`,
    ),
  APP_ID: z.coerce.number(BAD_APP_ID).int(BAD_APP_ID).positive(BAD_APP_ID),
  HOST: z.string().default('localhost'),
  PORT: z.coerce.number(BAD_PORT).int(BAD_PORT).min(0, BAD_PORT).max(65_535, BAD_PORT).default(3000),
  ...SERVER.shape,
  CALLISTO_RETRY_SECONDS: RETRY_SECONDS,
  LOG_LEVEL: z
    .enum(['trace', 'debug', 'info', 'warn', 'error', 'fatal'], 'must be trace, debug, info, warn, error or fatal.')
    .default('info'),
});

export type GitHubAddresses = Pick<ServerConfig, 'apiUrl' | 'webUrl'>;

const withoutBlanks = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([, value]) => value?.trim()));

const problemsIn = (error: z.ZodError | undefined): string[] =>
  (error?.issues ?? []).map(({ path, message }) => `${path.join('.')} ${message}`);

function addressesOf({ GHE_HOST, GHE_PROTOCOL }: z.output<typeof SERVER>): GitHubAddresses {
  if (!GHE_HOST) return { apiUrl: 'https://api.github.com', webUrl: 'https://github.com' };
  const webUrl = `${GHE_PROTOCOL}://${GHE_HOST}`;
  return { apiUrl: `${webUrl}/api/v3`, webUrl };
}

/** Which GitHub to speak to, for when there is no App yet. */
export function readGitHubAddresses(env: NodeJS.ProcessEnv): GitHubAddresses {
  const { data, error } = SERVER.safeParse(withoutBlanks(env));
  if (!data) throw new InputError(problemsIn(error).join('\n'));
  return addressesOf(data);
}

/** Reads Probot's usual variables, and names every one that is wrong. A blank one counts as unset. */
export function readServerConfig(env: NodeJS.ProcessEnv): ServerConfig {
  const given = withoutBlanks(env);
  const { data, error } = VARIABLES.safeParse(given);
  const privateKey = readPrivateKey(given);
  if (data === undefined || privateKey === undefined) {
    const problems = problemsIn(error);
    if (privateKey === undefined) problems.push(keyProblem(given));
    if (!given.APP_ID && !given.WEBHOOK_SECRET && privateKey === undefined) problems.push(NO_APP);
    throw new InputError(problems.join('\n'));
  }
  return {
    appId: data.APP_ID,
    privateKey,
    secret: data.WEBHOOK_SECRET,
    host: data.HOST,
    port: data.PORT,
    ...addressesOf(data),
    logLevel: data.LOG_LEVEL,
    retryMs: Math.ceil(data.CALLISTO_RETRY_SECONDS * 1000),
  };
}

/** It quotes neither variable, as people put the key in both. */
function keyProblem({ PRIVATE_KEY, PRIVATE_KEY_PATH }: NodeJS.ProcessEnv): string {
  if (PRIVATE_KEY) return BAD_KEY;
  return PRIVATE_KEY_PATH ? BAD_KEY_FILE : NO_KEY;
}

function readPrivateKey(env: NodeJS.ProcessEnv): string | undefined {
  try {
    const key = createPrivateKey(getPrivateKey({ env }) ?? '');
    return key.export({ type: 'pkcs8', format: 'pem' }).toString();
  } catch {
    // The library's message may quote the key.
    return undefined;
  }
}
