import { z } from 'zod';
import { ConnectorError } from '../connector.js';

export type ModelConfig = {
  readonly model: string;
  readonly url: string;
  /** How long one question may wait for the model in all, in milliseconds. */
  readonly budget: number;
} & (
  | { readonly provider: 'anthropic'; readonly apiKey: string }
  | { readonly provider: 'openai-compatible'; readonly apiKey?: string }
);

const ANTHROPIC_URL = 'https://api.anthropic.com/v1';

function addressOf(written: string | undefined): string {
  const url = z.url({ protocol: /^https?$/ }).safeParse(written).data;
  if (!url) throw new ConnectorError("Set CALLISTO_MODEL_URL to the API's address, such as http://localhost:11434/v1.");
  return url.replace(/(\/chat\/completions|\/messages)?\/*$/, '');
}

/** The provider has no default, so that nothing is sent to a host that the operator did not choose. */
export function readModelConfig(env: NodeJS.ProcessEnv): ModelConfig {
  const variable = (suffix: string) => env[`CALLISTO_MODEL${suffix}`]?.trim() || undefined;
  const [model, url, apiKey] = [variable(''), variable('_URL'), variable('_API_KEY')];
  if (!model) throw new ConnectorError("Set CALLISTO_MODEL to the model's name.");
  const seconds = Number(variable('_SECONDS') ?? 30);
  if (!(seconds > 0 && seconds <= 600))
    throw new ConnectorError('CALLISTO_MODEL_SECONDS must be a number above 0, and at most 600.');
  const common = { model, budget: seconds * 1000 };
  const provider = variable('_PROVIDER')?.toLowerCase();
  if (provider === 'openai-compatible') return { ...common, provider, url: addressOf(url), apiKey };
  if (provider !== 'anthropic')
    throw new ConnectorError('Set CALLISTO_MODEL_PROVIDER to anthropic or openai-compatible.');
  if (!apiKey) throw new ConnectorError('Set CALLISTO_MODEL_API_KEY.');
  return { ...common, provider, url: addressOf(url ?? ANTHROPIC_URL), apiKey };
}
