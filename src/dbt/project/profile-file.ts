/** Reads a profiles.yml. Only the values of the keys listed here leave this file, so no credential is ever kept. */
import { posix } from 'node:path';
import { compileTemplate, hostFunction, JinjaError, Session, toText, type Value } from '../../jinja/index.js';
import { DIALECT, dialectOfAdapter } from '../../sql/dialects/index.js';
import { digest, digestOf } from '../cache/digest.js';
import type { CachedTree, Derived } from '../cache/workspace.js';
import { FILTERS } from '../context/base.js';
import { hasJinja, toValue } from '../context/values.js';
import type { CompileSettings } from '../inputs.js';
import { dataOf, entriesOf, field, isData, lineOf, mapLeaves, textOf, type Data } from './data.js';
import { parseYaml } from './yaml.js';

export type Variables = Pick<CompileSettings, 'vars' | 'env'>;

/** A value of a profile, rendered. */
export interface Reading {
  /** Absent when it cannot be told. */
  readonly text?: string;
  /** Production may have another, as when this is the default of an `env_var`. */
  readonly isGuess?: boolean;
}

export interface Output {
  readonly name: string;
  readonly line: number;
  readonly type: Reading;
  readonly database: Reading;
  readonly schema: Reading;
  /** The other fields that templates may read from `target`. */
  readonly fields: Readonly<Record<string, string>>;
  /** A digest of each key that may decide what is built, or where. */
  readonly digests: Readonly<Record<string, string>>;
}

export interface Profile {
  readonly name: string;
  readonly defaultTarget?: string;
  readonly outputs: readonly Output[];
}

const DATABASE_KEYS = ['database', 'dbname', 'project', 'catalog'];
const SCHEMA_KEYS = ['schema', 'dataset'];
const FIELD_KEYS = ['role', 'warehouse', 'location', 'execution_project', 'region_name'];

/** How fast dbt runs, and how it signs in. */
const HARMLESS_KEY =
  /^(threads|connect_|query_tag|client_|keepalives|reuse_conn|priority|poll_|ssl|iam_|impersonate|aws_profile|method$|user(name)?$|uid$|pwd$|tenant_id$|scopes$)|retr|timeout|deadline|pass|token|secret|key|auth|cert|credential/i;

const MAX_NAME = 255;

export function renderValue(value: unknown, { vars, env }: Variables): Reading {
  const written = textOf(value);
  if (written === undefined || /DBT_ENV_SECRET/i.test(written)) return {};
  let [isGuess, isUnset] = [false, false];
  const lookUp = (name: string, values: Data, parameter: string) =>
    hostFunction(name, [parameter, 'default?'], ([key = '', fallback]): Value => {
      const found = field(values, toText(key));
      if (found !== undefined) return toValue(found);
      isGuess = true;
      isUnset ||= fallback === undefined;
      return fallback ?? '';
    });
  const globals = (name: string) => {
    if (name === 'var') return lookUp(name, vars, 'var_name');
    if (name === 'env_var') return lookUp(name, env, 'var');
    isUnset = true;
    return undefined;
  };
  try {
    const session = () => new Session({ globals, filters: FILTERS, limits: { steps: 20_000 } });
    const text = (hasJinja(written) ? session().render(compileTemplate(written, '')).text : written).trim();
    // `${DATABASE}` and `<database>` are filled in by a script, or by hand.
    const isUsable = !isUnset && text !== '' && text.length <= MAX_NAME && !/[<>{}[\]\n]|^\$/.test(text);
    return isUsable ? { text, ...(isGuess && { isGuess }) } : {};
  } catch (error) {
    if (error instanceof JinjaError) return {};
    throw error;
  }
}

/** DuckDB names the database after its file. What follows `?` may be a token. */
function databaseInPath({ text, ...rest }: Reading): Reading {
  const path = text?.replace(/\?.*/s, '').replaceAll('\\', '/');
  if (path === undefined) return {};
  const hosted = /^(?:md|motherduck):(.*)/.exec(path)?.[1];
  const name = path === ':memory:' ? 'memory' : hosted === '' ? 'my_db' : posix.parse(hosted ?? path).name;
  return /^[\w .-]+$/.test(name) ? { ...rest, text: name } : {};
}

/** Nested settings, such as DuckDB's `attach`, hold credentials too. */
function withoutHarmless(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutHarmless);
  if (!isData(value)) return typeof value === 'string' ? value.replace(/\?\w*token=.*/is, '') : value;
  const kept = entriesOf(value).filter(([key]) => !HARMLESS_KEY.test(key));
  return Object.fromEntries(kept.sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, it]) => [key, withoutHarmless(it)]));
}

function readOutput(name: string, data: Data, variables: Variables): Output {
  const render = (value: unknown) => renderValue(value, variables);
  const first = (keys: readonly string[]) => keys.map((key) => data[key]).find((it) => it !== undefined && it !== null);
  const [database, schema] = [first(DATABASE_KEYS), first(SCHEMA_KEYS)];
  const adapter = render(data.type);
  const type: Reading = /^[\w-]{1,40}$/.test(adapter.text ?? '')
    ? { ...adapter, text: adapter.text?.toLowerCase() }
    : {};
  const defaults = DIALECT[dialectOfAdapter(type.text ?? '')].adapter.profile;
  const defaultDatabase = (): Reading =>
    typeof defaults.database === 'object'
      ? databaseInPath(render(data.path ?? ':memory:'))
      : { text: defaults.database, isGuess: true };
  const others = entriesOf(withoutHarmless(data)).filter(
    ([key]) => /^\w+$/.test(key) && !DATABASE_KEYS.includes(key) && !SCHEMA_KEYS.includes(key),
  );
  return {
    name,
    line: lineOf(data),
    type,
    database: database === undefined ? defaultDatabase() : render(database),
    schema: render(schema ?? defaults.schema),
    fields: Object.fromEntries(
      FIELD_KEYS.flatMap((key) => [render(data[key]).text ?? []].flat().map((it) => [key, it])),
    ),
    digests: Object.fromEntries(
      [...others, ['database', database] as const, ['schema', schema] as const].map(([key, value]) => [
        key,
        digest(JSON.stringify(mapLeaves(value ?? null))),
      ]),
    ),
  };
}

function parseProfiles(text: string, variables: Variables): Derived<Profile[]> {
  const parsed = parseYaml(text);
  // The parser's reason may go on to quote the file: a password that starts with `*` or `!`.
  if ('issue' in parsed) {
    const message = /^(This is not valid YAML: )?[\w ,;()-]*/.exec(parsed.issue.message)?.[0].trim();
    return { issue: { ...parsed.issue, message: `${message}.` } };
  }
  // A profile_template.yml, which `dbt init` fills in.
  const { fixed } = dataOf(parsed.value);
  if (isData(fixed) && fixed.type) return { value: [{ name: '', outputs: [readOutput('dev', fixed, variables)] }] };
  const profiles = entriesOf(parsed.value).map(([name, profile]) => ({
    name,
    defaultTarget: renderValue(dataOf(profile).target, variables).text,
    outputs: entriesOf(dataOf(profile).outputs).flatMap(([output, data]) =>
      isData(data) ? [readOutput(output, data, variables)] : [],
    ),
  }));
  const value = profiles.filter(({ outputs }) => outputs.length > 0);
  if (value.length > 0) return { value };
  return {
    issue: { severity: 'gap', code: 'invalid-profile', line: 1, message: 'It holds no profile with `outputs`.' },
  };
}

export function readProfileFiles(
  workspace: CachedTree,
  files: readonly string[],
  { vars, env }: Variables,
): Promise<Map<string, Derived<Profile[]>>> {
  return workspace.derive(`profiles ${digestOf(vars, env)}`, files, (text) => parseProfiles(text, { vars, env }));
}
