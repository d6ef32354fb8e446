/** Every environment variable, grouped by what reads it. A connector's own are in its descriptor. */
import { z } from 'zod';
import { crossCheck, optionalText, secret, verbatim } from './schema.js';

const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '[::1]'];

/** Whether it is HTTPS, or stays on this machine. A browser keeps a secure cookie for either. */
export const isSecure = ({ protocol, hostname }: URL): boolean =>
  protocol === 'https:' || (protocol === 'http:' && LOOPBACK_HOSTS.includes(hostname));

const isSecureAddress = (text: string): boolean => URL.canParse(text) && isSecure(new URL(text));

const numberAbove0 = (message: string, most = Infinity) =>
  z.coerce.number(message).positive(message).max(most, message);

const BAD_PORT = 'must be a whole number from 0 to 65535.';
const BAD_HEAP = 'must be a whole number of megabytes, 128 or more.';
const NO_SECRET =
  'must be set, or anyone could send webhooks. Make one with `openssl rand -hex 32`, and enter the same value under "Webhook secret" in the App\'s settings.';

const countAbove0 = (message: string) => numberAbove0(message).int(message);
const retrySeconds = numberAbove0('must be a number of seconds above 0, and at most 60.', 60).default(1);

const github = z.object({
  GHE_HOST: z
    .string()
    .refine(
      (host) => /^[^\s/@?#]+$/.test(host) && URL.canParse(`https://${host}`),
      'must be a host alone, such as github.example.com.',
    )
    .optional(),
  GHE_PROTOCOL: z.enum(['https', 'http'], 'must be https or http.').default('https'),
});

/** Probot's usual variables. */
const server = z.object({
  WEBHOOK_SECRET: secret(
    verbatim(
      z
        .string(NO_SECRET)
        .refine(
          (text) => text.trim() !== 'development',
          `is Probot's public default. A secret of your own ${NO_SECRET}`,
        ),
    ),
  ),
  APP_ID: countAbove0('must be the number shown as "App ID" in the App\'s settings.'),
  HOST: z.string().default('localhost'),
  PORT: z.coerce.number(BAD_PORT).int(BAD_PORT).min(0, BAD_PORT).max(65_535, BAD_PORT).default(3000),
  ...github.shape,
  CALLISTO_RETRY_SECONDS: retrySeconds,
  LOG_LEVEL: z
    .enum(['trace', 'debug', 'info', 'warn', 'error', 'fatal'], 'must be trace, debug, info, warn, error or fatal.')
    .default('info'),
});

const NO_TOKEN = 'must hold a token. In the workflow, give the step `env: { GITHUB_TOKEN: "${{ github.token }}" }`.';
const BAD_REPOSITORY = 'must name the repository, as in acme/warehouse.';

/** A run of GitHub Actions. */
const workflow = z.object({
  // `fetch` refuses any other character in a header, with an error that quotes it all.
  GITHUB_TOKEN: secret(z.string(NO_TOKEN).regex(/^[!-~]+$/, 'must hold the token alone, on one line.')),
  GITHUB_REPOSITORY: z.string(BAD_REPOSITORY).regex(/^[\w.-]+\/[\w.-]+$/, BAD_REPOSITORY),
  GITHUB_API_URL: z
    .url({ protocol: /^https?$/, error: "must be the address of GitHub's API, as in https://HOST/api/v3." })
    .default('https://api.github.com'),
  GITHUB_EVENT_PATH: optionalText(),
  GITHUB_STEP_SUMMARY: optionalText(),
  CALLISTO_RETRY_SECONDS: retrySeconds,
});

const tokens = z.object({
  CALLISTO_INGEST_TOKEN: secret(optionalText()),
  CALLISTO_METRICS_TOKEN: secret(optionalText()),
});

/** A host may hold brackets and quotes, and this one is written into comments. */
const isHostAlone = ({ href, origin, hostname }: URL): boolean =>
  href === `${origin}/` && /^(?:[\w.-]+|\[[\da-f:]+\])$/.test(hostname);

const web = z
  .object({
    CALLISTO_PUBLIC_URL: z
      .string()
      .refine(
        isSecureAddress,
        'must be the https address at which browsers reach this server, such as https://callisto.example.com.',
      )
      .refine(
        (text) => !isSecureAddress(text) || isHostAlone(new URL(text)),
        'must be a host alone, such as https://callisto.example.com. The web app cannot be served under a path.',
      )
      .optional(),
    CALLISTO_WEB_TOKEN: secret(
      z
        .string()
        .regex(
          /^[!-~]{32,}$/,
          'must be at least 32 ASCII characters, with no spaces. Make one with `openssl rand -hex 32`.',
        )
        .optional(),
    ),
    GITHUB_CLIENT_ID: optionalText(),
    GITHUB_CLIENT_SECRET: secret(optionalText()),
    CALLISTO_INGEST_TOKEN: tokens.shape.CALLISTO_INGEST_TOKEN,
  })
  .refine(
    (given) => given.CALLISTO_PUBLIC_URL || !given.GITHUB_CLIENT_SECRET,
    crossCheck('CALLISTO_PUBLIC_URL', 'must be set, so that GitHub can send people back after sign-in.'),
  )
  .refine(
    (given) => !given.CALLISTO_WEB_TOKEN || given.CALLISTO_WEB_TOKEN !== given.CALLISTO_INGEST_TOKEN,
    crossCheck('CALLISTO_WEB_TOKEN', 'must differ from CALLISTO_INGEST_TOKEN, which every pipeline holds.'),
  )
  .refine(
    (given) => given.GITHUB_CLIENT_ID || !given.GITHUB_CLIENT_SECRET,
    crossCheck('GITHUB_CLIENT_ID', 'must be set with GITHUB_CLIENT_SECRET. It is "Client ID" in the App\'s settings.'),
  )
  .refine(
    (given) => given.GITHUB_CLIENT_SECRET || !given.GITHUB_CLIENT_ID,
    crossCheck(
      'GITHUB_CLIENT_SECRET',
      'must be set with GITHUB_CLIENT_ID. Generate one under "Client secrets" in the App\'s settings.',
    ),
  );

const BAD_BOT_TOKEN = 'must be the "Bot User OAuth Token" under "OAuth & Permissions". It starts with xoxb-.';

const slack = z
  .object({
    CALLISTO_SLACK_BOT_TOKEN: secret(z.string(BAD_BOT_TOKEN).startsWith('xoxb-', BAD_BOT_TOKEN)),
    CALLISTO_SLACK_APP_TOKEN: secret(
      z
        .string()
        .startsWith('xapp-', 'must be an app-level token with the scope connections:write. It starts with xapp-.')
        .optional(),
    ),
    CALLISTO_SLACK_SIGNING_SECRET: secret(optionalText()),
    CALLISTO_SLACK_CHANNELS: z
      .string()
      .transform((list): string[] => list.replace(/\s*=\s*/g, '=').match(/[^\s,]+/g) ?? [])
      .refine(
        (entries) => entries.length > 0 && entries.every((entry) => /^[CG][A-Z\d]+(=\S+)?$/.test(entry)),
        'must list channel ids, not names, as in C0123ABCD,C0456EFGH=acme/warehouse.',
      )
      .default([]),
    CALLISTO_SLACK_API_URL: z
      .string()
      .refine(isSecureAddress, 'must be an https address, such as https://slack-gov.com/api/.')
      .default('https://slack.com/api/'),
  })
  .refine(
    (given) => !given.CALLISTO_SLACK_APP_TOKEN !== !given.CALLISTO_SLACK_SIGNING_SECRET,
    crossCheck(
      'CALLISTO_SLACK_APP_TOKEN',
      'Set exactly one of CALLISTO_SLACK_APP_TOKEN, for Socket Mode, and CALLISTO_SLACK_SIGNING_SECRET, for HTTP.',
    ),
  );

const WEEK_MINUTES = 7 * 24 * 60;

const minutes = (usual: number) =>
  numberAbove0(
    `must be a number of minutes above 0 and at most ${WEEK_MINUTES}, such as ${usual}.`,
    WEEK_MINUTES,
  ).default(usual);

/** "forever" is `Infinity`. */
const days = (usual: number, least: number, because?: string) =>
  z
    .string()
    .transform((text) => (/^forever$/i.test(text) ? Infinity : /^\d+$/.test(text) ? Number(text) : NaN))
    .refine(
      (count) => count >= least,
      `must be "forever", or a whole number of days that is at least ${least}${because ? ` (${because})` : ''}.`,
    )
    .default(usual);

/** What cannot be had again is kept until someone says otherwise. */
const retention = z.object({
  CALLISTO_KEEP_JOBS_DAYS: days(30, 8, 'finished jobs are how a delivery that comes again is recognised'),
  CALLISTO_KEEP_RUNS_DAYS: days(Infinity, 60, 'a load is judged against the weeks before it'),
  CALLISTO_KEEP_REPORTS_DAYS: days(Infinity, 1),
  CALLISTO_KEEP_PACKAGES_DAYS: days(90, 1),
  CALLISTO_KEEP_MIRRORS_DAYS: days(90, 1),
});

const packages = z.object({
  CALLISTO_OFFLINE: z
    .string()
    .transform((text) => !/^(false|0)$/i.test(text))
    .default(false),
  CALLISTO_HUB_URL: optionalText(),
  DBT_PACKAGE_HUB_URL: z.string().default('https://hub.getdbt.com'),
  CALLISTO_PACKAGE_HOSTS: z.string().toLowerCase().default(''),
});

export const VARIABLES = {
  github,
  server,
  appKey: z.object({ PRIVATE_KEY: secret(verbatim(optionalText())), PRIVATE_KEY_PATH: optionalText() }),
  workflow,
  tokens,
  web,
  slack,
  questions: z.object({ CALLISTO_QUESTIONS_PER_HOUR: countAbove0('must be a whole number above 0.').default(20) }),
  sync: z.object({ CALLISTO_SYNC_MINUTES: minutes(60), CALLISTO_SYNC_DEADLINE_MINUTES: minutes(20) }),
  analysis: z.object({
    CALLISTO_HEAP_MB: countAbove0(BAD_HEAP)
      .min(128, BAD_HEAP)
      .max(2 ** 20, BAD_HEAP)
      .default(2048),
  }),
  retention,
  packages,
  paths: z.object({
    CALLISTO_ENV_FILE: optionalText(),
    CALLISTO_SYNC_CONFIG: optionalText(),
    CALLISTO_DATA_DIR: optionalText(),
    XDG_DATA_HOME: optionalText(),
    LOCALAPPDATA: optionalText(),
  }),
  terminal: z.object({ NO_COLOR: optionalText(), TERM: optionalText(), GITHUB_ACTIONS: optionalText() }),
};
