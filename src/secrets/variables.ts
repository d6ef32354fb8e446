import { CONNECTORS } from '../connectors/index.js';
import { secretsOf, VARIABLES } from '../environment/index.js';

const GROUPS = [...Object.values(VARIABLES), ...CONNECTORS.flatMap(({ variables }) => variables ?? [])];

/** Every variable that Callisto reads. */
export const ALL_VARIABLES: readonly string[] = [...new Set(GROUPS.flatMap(({ shape }) => Object.keys(shape)))];

/** Every variable that holds a token, a key or a password. */
export const SECRET_VARIABLES: readonly string[] = [...new Set(GROUPS.flatMap(secretsOf))];

const withdrawn: NodeJS.ProcessEnv = {};

/** Takes the secrets out of `process.env`, where every child process and library could read them. */
export function withdrawSecrets(): void {
  for (const name of SECRET_VARIABLES) {
    if (name in process.env) withdrawn[name] = process.env[name];
    delete process.env[name];
  }
}

/** A copy of the environment, with any secrets that were withdrawn. */
export const operatorEnvironment = (): NodeJS.ProcessEnv => ({ ...withdrawn, ...process.env });

export const secretValues = (): string[] =>
  SECRET_VARIABLES.flatMap((name) => (process.env[name] ?? withdrawn[name])?.trim() ?? []);
