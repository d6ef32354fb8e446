/** How a group of environment variables is declared and read. */
import { z } from 'zod';
import { InputError } from '../errors/index.js';

export type Environment = Readonly<Record<string, string | undefined>>;

const secrets = new WeakSet<z.core.$ZodType>();
const untrimmed = new WeakSet<z.core.$ZodType>();

/** Marks a token, key or password. It is masked in output, and kept from child processes. */
export const secret = <T extends z.ZodType>(schema: T): T => (secrets.add(schema), schema);

/** Marks a value in which spaces at the ends count. */
export const verbatim = <T extends z.ZodType>(schema: T): T => (untrimmed.add(schema), schema);

export const optionalText = () => z.string().optional();

/** Options for a `refine` over several variables, which is then checked even if one of them is wrong. */
export const crossCheck = (name: string, error: string) => ({ path: [name], error, when: () => true });

export const secretsOf = ({ shape }: z.ZodObject): string[] =>
  Object.entries<z.core.$ZodType>(shape).flatMap(([name, schema]) => (secrets.has(schema) ? name : []));

export const anySet = (env: Environment, names: readonly string[]): boolean => names.some((name) => env[name]?.trim());

/** A blank variable counts as unset. A message that starts in lower case follows the variable's name. */
export function checkVariables<Group extends z.ZodObject>(
  group: Group,
  env: Environment,
): { readonly data?: z.output<Group>; readonly problems: string[] } {
  const given = Object.entries<z.core.$ZodType>(group.shape).map(([name, schema]) => {
    const trimmed = env[name]?.trim() || undefined;
    return [name, trimmed && untrimmed.has(schema) ? env[name] : trimmed] as const;
  });
  const { data, error } = group.safeParse(Object.fromEntries(given));
  const problems = given.flatMap(([name]) =>
    (error?.issues ?? [])
      .filter(({ path }) => path[0] === name)
      .map(({ message }) => (/^[a-z]/.test(message) ? `${name} ${message}` : message)),
  );
  return { data, problems: [...new Set(problems)] };
}

/** Reads one group, so that no command fails over a variable that it does not use. Names every one that is wrong. */
export function readVariables<Group extends z.ZodObject>(
  group: Group,
  env: Environment = process.env,
  Failure: new (message: string) => Error = InputError,
): z.output<Group> {
  const { data, problems } = checkVariables(group, env);
  if (data === undefined) throw new Failure(problems.join('\n'));
  return data;
}

/** Runs every reader, and reports all their mistakes together. */
export function readTogether<Readers extends Record<string, (env: Environment) => unknown>>(
  env: Environment,
  readers: Readers,
): { [Name in keyof Readers]: ReturnType<Readers[Name]> } {
  const problems: string[] = [];
  const entries = Object.entries(readers).map(([name, read]) => {
    try {
      return [name, read(env)];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(error.message);
      return [name, undefined];
    }
  });
  if (problems.length > 0) throw new InputError(problems.join('\n'));
  return Object.fromEntries(entries) as { [Name in keyof Readers]: ReturnType<Readers[Name]> };
}

/** Adds to this process's environment what it does not set already. */
export function setDefaults(variables: Environment): void {
  for (const [name, value] of Object.entries(variables)) process.env[name] ??= value;
}
