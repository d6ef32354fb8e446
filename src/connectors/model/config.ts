import { z } from 'zod';
import { anySet, crossCheck, type Environment, optionalText, readVariables, secret } from '../../environment/index.js';
import { ConnectorError } from '../connector.js';

export interface ModelConfig {
  readonly provider: 'anthropic' | 'openai-compatible';
  readonly model: string;
  readonly url: string;
  /** Anthropic always has one. */
  readonly apiKey?: string;
  /** How long one question may wait for the model in all, in milliseconds. */
  readonly budget: number;
}

const ANTHROPIC_URL = 'https://api.anthropic.com/v1';
const BAD_URL = "Set CALLISTO_MODEL_URL to the API's address, such as http://localhost:11434/v1.";
const BAD_PROVIDER = 'Set CALLISTO_MODEL_PROVIDER to anthropic or openai-compatible.';
const BAD_SECONDS = 'must be a number above 0, and at most 600.';

export const VARIABLES = z
  .object({
    CALLISTO_MODEL: z.string("Set CALLISTO_MODEL to the model's name."),
    CALLISTO_MODEL_SECONDS: z.coerce.number(BAD_SECONDS).positive(BAD_SECONDS).max(600, BAD_SECONDS).default(30),
    // No default, so that nothing is sent to a host that the operator did not choose.
    CALLISTO_MODEL_PROVIDER: z
      .string(BAD_PROVIDER)
      .toLowerCase()
      .pipe(z.enum(['anthropic', 'openai-compatible'], BAD_PROVIDER)),
    CALLISTO_MODEL_API_KEY: secret(optionalText()),
    CALLISTO_MODEL_URL: z.url({ protocol: /^https?$/, error: BAD_URL }).optional(),
  })
  .refine(
    (given) => given.CALLISTO_MODEL_PROVIDER !== 'anthropic' || given.CALLISTO_MODEL_API_KEY,
    crossCheck('CALLISTO_MODEL_API_KEY', 'Set CALLISTO_MODEL_API_KEY.'),
  )
  .refine(
    (given) => given.CALLISTO_MODEL_PROVIDER !== 'openai-compatible' || given.CALLISTO_MODEL_URL,
    crossCheck('CALLISTO_MODEL_URL', BAD_URL),
  );

export const isSetUp = (env: Environment): boolean => anySet(env, ['CALLISTO_MODEL', 'CALLISTO_MODEL_PROVIDER']);

export function readModelConfig(env: Environment): ModelConfig {
  const given = readVariables(VARIABLES, env, ConnectorError);
  return {
    provider: given.CALLISTO_MODEL_PROVIDER,
    model: given.CALLISTO_MODEL,
    url: (given.CALLISTO_MODEL_URL ?? ANTHROPIC_URL).replace(/(\/chat\/completions|\/messages)?\/*$/, ''),
    apiKey: given.CALLISTO_MODEL_API_KEY,
    budget: given.CALLISTO_MODEL_SECONDS * 1000,
  };
}
