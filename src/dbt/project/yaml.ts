import yaml from 'js-yaml';
import type { Issue, Derived, CachedTree } from '../cache/workspace.js';
import { isData, LINE, WHOLE_FLOAT, type Data } from './data.js';

/** Values and characters in one file once its aliases are expanded, beyond its own length. */
const MAX_EXPANSION = 2_000_000;
const MAX_DEPTH = 100;

function scalar(tag: string, pattern: RegExp, construct: (text: string) => unknown): yaml.Type {
  const resolve = (text: string | null) => pattern.test(text ?? '');
  return new yaml.Type(`tag:yaml.org,2002:${tag}`, { kind: 'scalar', resolve, construct });
}

const toNumber = (text: string) => Number(text.replaceAll('_', ''));

/** YAML 1.1 as dbt reads it, except that dates and very large integers stay text, which prints the same. */
const SCHEMA = yaml.FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar('null', /^(~|null|Null|NULL|)$/, () => null),
    scalar('bool', /^([Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF)$/, (text) =>
      /^(yes|true|on)$/i.test(text),
    ),
    scalar('int', /^[-+]?(0|[1-9][\d_]*)$/, (text) => (Number.isSafeInteger(toNumber(text)) ? toNumber(text) : text)),
    scalar('float', /^[-+]?(\d[\d_]*\.\d*|\.\d+)([eE][-+]\d{1,2})?$/, (text) =>
      Number.isInteger(toNumber(text)) ? { [WHOLE_FLOAT]: toNumber(text) } : toNumber(text),
    ),
    scalar('merge', /^<<$/, (text) => text),
  ],
});

class TooLarge extends Error {}

/** Parses as dbt does: repeated keys are allowed. Each mapping holds its line under `LINE`. */
export function parseYaml(text: string): Derived<unknown> {
  const lines = new Map<unknown, number>();
  const open: number[] = [];
  const listener = (event: yaml.EventType, state: yaml.State) => {
    if (event === 'open') return void open.push(state.line + 1);
    const line = open.pop() ?? 1;
    if (state.kind === 'mapping' && !lines.has(state.result)) lines.set(state.result, line);
  };
  let room = text.length + MAX_EXPANSION;
  const expand = (value: unknown, depth: number): unknown => {
    room -= typeof value === 'string' ? 1 + (value.length >>> 3) : 1;
    if (room < 0 || depth > MAX_DEPTH) throw new TooLarge();
    if (Array.isArray(value)) return value.map((item) => expand(item, depth + 1));
    if (!isData(value)) return value ?? null;
    const entries = Object.entries(value).map(([key, item]) => [key, expand(item, depth + 1)] as const);
    return Object.fromEntries([...entries, [LINE, lines.get(value) ?? 1]]);
  };
  try {
    const options = { schema: SCHEMA, json: true, listener, maxTotalMergeKeys: MAX_EXPANSION };
    return { value: expand(yaml.load(text, options), 0) };
  } catch (error) {
    if (error instanceof yaml.YAMLException) return { issue: invalidYaml(error) };
    if (!(error instanceof TooLarge)) throw error;
    const message = 'The aliases in this YAML file expand to more than Callisto will read.';
    const fix = 'Nest fewer aliases within aliases.';
    return { issue: { severity: 'gap', code: 'yaml-too-large', line: 1, message, fix } };
  }
}

function invalidYaml(error: yaml.YAMLException): Issue {
  return {
    severity: 'fault',
    code: 'invalid-yaml',
    line: ((error.mark as yaml.Mark | undefined)?.line ?? 0) + 1,
    message: `This is not valid YAML: ${error.reason}.`,
    fix: 'Indent with spaces, close every quote and bracket, and quote values that hold ": " or start with "{{".',
  };
}

function parseDocument(text: string): Derived<Data> {
  const outcome = parseYaml(text);
  if ('issue' in outcome) return outcome;
  if (outcome.value === null) return { value: {} };
  if (isData(outcome.value)) return { value: outcome.value };
  const message = 'The top level of this YAML file is not a mapping.';
  const fix = 'Start it with a key, such as `models:` or `name:`.';
  return { issue: { severity: 'fault', code: 'invalid-yaml', line: 1, message, fix } };
}

export function readYamlFiles(workspace: CachedTree, files: readonly string[]): Promise<Map<string, Derived<Data>>> {
  return workspace.derive('yaml', files, parseDocument);
}

export function readYamlFile(workspace: CachedTree, file: string): Promise<Derived<Data>> {
  return workspace.deriveOne('yaml', file, parseDocument);
}
