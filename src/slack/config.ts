import { InputError } from '../errors/input.js';

export interface SlackConfig {
  readonly botToken: string;
  readonly transport:
    { readonly kind: 'socket'; readonly appToken: string } | { readonly kind: 'http'; readonly signingSecret: string };
  readonly apiUrl: string;
  /** The channels that get answers, each with the repository that it is tied to, if any. Empty allows all. */
  readonly channels: ReadonlyMap<string, string | undefined>;
}

const CHANNEL = /^([CG][A-Z\d]+)(?:=(\S+))?$/;

const isSafeAddress = (url: string): boolean =>
  URL.canParse(url) && /^(?:https:\/\/|http:\/\/(?:127\.0\.0\.1|localhost)[:/])/.test(url);

/** Undefined when Slack is not set up. Names every variable that is wrong, and never its value. */
export function readSlackConfig(env: NodeJS.ProcessEnv): SlackConfig | undefined {
  const names = ['BOT_TOKEN', 'APP_TOKEN', 'SIGNING_SECRET', 'CHANNELS', 'API_URL'];
  const values = names.map((name) => env[`CALLISTO_SLACK_${name}`]?.trim() ?? '');
  if (!values.some(Boolean)) return undefined;
  const [botToken = '', appToken = '', signingSecret = '', list = '', address] = values;
  const apiUrl = address || 'https://slack.com/api/';
  const entries = (list.replace(/\s*=\s*/g, '=').match(/[^\s,]+/g) ?? []).map((entry) => CHANNEL.exec(entry));

  const problems = [
    !botToken.startsWith('xoxb-') &&
      'CALLISTO_SLACK_BOT_TOKEN must be the "Bot User OAuth Token" under "OAuth & Permissions". It starts with xoxb-.',
    !appToken === !signingSecret &&
      'Set exactly one of CALLISTO_SLACK_APP_TOKEN, for Socket Mode, and CALLISTO_SLACK_SIGNING_SECRET, for HTTP.',
    appToken !== '' &&
      !appToken.startsWith('xapp-') &&
      'CALLISTO_SLACK_APP_TOKEN must be an app-level token with the scope connections:write. It starts with xapp-.',
    (entries.includes(null) || (list !== '' && entries.length === 0)) &&
      'CALLISTO_SLACK_CHANNELS must list channel ids, not names, as in C0123ABCD,C0456EFGH=acme/warehouse.',
    !isSafeAddress(apiUrl) && 'CALLISTO_SLACK_API_URL must be an https address, such as https://slack-gov.com/api/.',
  ].filter((problem) => problem !== false);
  if (problems.length > 0) throw new InputError(problems.join('\n'));
  return {
    botToken,
    transport: appToken ? { kind: 'socket', appToken } : { kind: 'http', signingSecret },
    apiUrl,
    channels: new Map(entries.map((entry) => [entry?.[1] ?? '', entry?.[2]?.toLowerCase()])),
  };
}
