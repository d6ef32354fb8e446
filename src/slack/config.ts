import { anySet, type Environment, readVariables, VARIABLES } from '../environment/index.js';

export interface SlackConfig {
  readonly botToken: string;
  readonly transport:
    { readonly kind: 'socket'; readonly appToken: string } | { readonly kind: 'http'; readonly signingSecret: string };
  readonly apiUrl: string;
  /** The channels that get answers, each with the repository that it is tied to, if any. Empty allows none. */
  readonly channels: ReadonlyMap<string, string | undefined>;
}

/** Undefined when Slack is not set up. Names every variable that is wrong, and never its value. */
export function readSlackConfig(env: Environment): SlackConfig | undefined {
  if (!anySet(env, Object.keys(VARIABLES.slack.shape))) return undefined;
  const given = readVariables(VARIABLES.slack, env);
  const { CALLISTO_SLACK_APP_TOKEN: appToken, CALLISTO_SLACK_SIGNING_SECRET: signingSecret = '' } = given;
  const channels = given.CALLISTO_SLACK_CHANNELS.map((entry) => entry.split(/=(.*)/));
  return {
    botToken: given.CALLISTO_SLACK_BOT_TOKEN,
    transport: appToken ? { kind: 'socket', appToken } : { kind: 'http', signingSecret },
    apiUrl: given.CALLISTO_SLACK_API_URL,
    channels: new Map(channels.map(([id = '', repository]) => [id, repository?.toLowerCase()])),
  };
}
