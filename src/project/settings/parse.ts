import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type YAMLError } from 'yaml';
import type { z } from 'zod';
import { InputError, messageOf } from '../../errors/index.js';
import type { Location } from '../../estate/index.js';
import { nearest } from '../../estate/nearest.js';
import type { Content } from '../../git/index.js';
import { DEFAULT_SETTINGS, PROJECT_KEYS, SETTINGS, type Settings, TEXT_SETTINGS } from './schema.js';

interface Mistake extends Location {
  readonly message: string;
  readonly fix: string;
}

type ParsedSettings = { readonly settings: Settings } | { readonly mistakes: readonly Mistake[] };

type KeyPath = readonly PropertyKey[];
type KeyMistake = Omit<Mistake, keyof Location> & { readonly path: KeyPath };

/** A pull request's settings are parsed outside the sandbox, so they get a limit of their own. */
const MAX_KILOBYTES = 64;

const KINDS: Readonly<Record<string, { readonly name: string; readonly fix: string }>> = {
  object: { name: 'a mapping', fix: 'Write it as `key: value` lines.' },
  record: { name: 'a mapping', fix: 'Write it as `key: value` lines.' },
  array: { name: 'a list', fix: 'Write it as `[first, second]`.' },
  boolean: { name: 'true or false', fix: 'Write one of the two, without quotes.' },
  string: { name: 'text', fix: 'Write one value, in quotes if it holds braces or brackets.' },
};

const dotted = (path: KeyPath): string => path.map(String).join('.');
const subject = (path: KeyPath): string => (path.length > 0 ? `"${dotted(path)}"` : 'The file');

const valueAt = (data: unknown, path: KeyPath): unknown =>
  path.reduce(
    (value, key): unknown => (typeof value === 'object' && value ? Reflect.get(value, key) : undefined),
    data,
  );

function knownKeys(path: KeyPath): string[] {
  if (path.at(-1) === 'target') return ['name', 'database', 'schema'];
  if (path[0] === 'projects') return PROJECT_KEYS;
  return [
    ...new Set([...(path.length === 0 ? ['dialect'] : []), ...Object.keys(valueAt(DEFAULT_SETTINGS, path) ?? {})]),
  ];
}

function suggestion(typed: string, options: readonly string[]): string {
  const [best] = nearest(typed, options);
  return best ? `Did you mean "${best}"?` : `Use one of: ${options.join(', ')}.`;
}

function unknownKey(path: KeyPath, key: string): KeyMistake {
  const full = [...path, key];
  return { path: full, message: `Unknown setting "${dotted(full)}".`, fix: suggestion(key, knownKeys(path)) };
}

function mistakesOf(issue: z.core.$ZodIssue, data: unknown): KeyMistake[] {
  const entry = issue.path.slice(0, -1);
  const written = issue.path.at(-1) === 'dir' && entry[0] === 'projects' ? valueAt(data, entry) : {};
  const path = typeof written === 'object' && written !== null ? issue.path : entry;
  if (path.length === 3 && path[0] === 'projects' && path[2] === 'dir' && valueAt(data, path) === undefined)
    return [{ path, message: `${subject(entry)} names no folder.`, fix: 'Start the entry with `dir: folder`.' }];
  if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => unknownKey(path, key));
  if (issue.code === 'invalid_value') {
    const value = valueAt(data, path);
    const fix = suggestion(String(value), issue.values.map(String));
    return [{ path, message: `${subject(path)} cannot be ${JSON.stringify(value)}.`, fix }];
  }
  const kind = issue.code === 'invalid_type' ? KINDS[issue.expected] : undefined;
  if (kind) return [{ path, message: `${subject(path)} must be ${kind.name}.`, fix: kind.fix }];
  return [{ path, message: `${subject(path)} ${issue.message}.`, fix: 'Correct it or remove it.' }];
}

/** `target` takes any field of a dbt profile, so only a typo of one of its own keys is a mistake. */
function misspeltTargetKeys(data: unknown, path: KeyPath): KeyMistake[] {
  const known = knownKeys(path);
  const written = Object.keys(valueAt(data, path) ?? {});
  const missing = known.filter((key) => !written.includes(key));
  return written
    .filter((key) => !known.includes(key) && nearest(key, missing).length > 0)
    .map((key) => unknownKey(path, key));
}

/** Where the last key of `path` is written, or the nearest key above it. */
function offsetOf(document: Document, path: KeyPath): number {
  if (path.length === 0) return 0;
  const above = path.slice(0, -1);
  const parent = document.getIn(above, true);
  const last = path.at(-1);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === last)?.key
    : isSeq(parent) && parent.items[Number(last)];
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, above);
}

/** The top level, and each entry of `projects`. */
function levelsOf(document: Document): KeyPath[] {
  const projects = document.get('projects', true);
  return [[], ...(isSeq(projects) ? projects.items.map((_, index) => ['projects', index]) : [])];
}

/** `VERSION: 1.10` is the text "1.10", and not the number 1.1. */
function keepTextAsWritten(document: Document): void {
  const nodes = levelsOf(document).flatMap((level) => {
    const entry = document.getIn(level, true);
    if (level.length > 0 && isScalar(entry)) return [entry];
    return TEXT_SETTINGS.map((path) => document.getIn([...level, ...path], true));
  });
  for (const node of nodes.filter(isNode)) {
    visit(node, {
      Scalar(_, scalar) {
        if (typeof scalar.value === 'number' || typeof scalar.value === 'boolean') scalar.value = scalar.source;
      },
    });
  }
}

/** dbt reads YAML 1.1, in which `no` is false. As text it would be true. */
function readSwitchesAsDbtDoes(vars: unknown): void {
  if (!isNode(vars)) return;
  visit(vars, {
    Scalar(place, scalar) {
      const isBare = place !== 'key' && scalar.type === 'PLAIN' && !scalar.tag;
      if (isBare && /^([Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$/.test(scalar.source ?? ''))
        scalar.value = /^(yes|on)$/i.test(scalar.source ?? '');
    },
  });
}

function syntaxFix({ code }: YAMLError): string {
  if (code === 'TAB_AS_INDENT') return 'Indent with spaces.';
  if (code === 'DUPLICATE_KEY') return 'Keep one of the two.';
  return 'Check the indentation, quotes and brackets here.';
}

/** Finds every mistake in one pass. */
export function parseSettings(file: string, content: Content): ParsedSettings {
  const whole = (message: string, fix: string) => ({ mistakes: [{ file, line: 1, message, fix }] });
  if (typeof content !== 'string')
    return whole(`This file cannot be read: ${content.error}.`, 'Correct it or remove it.');
  if (content.length > MAX_KILOBYTES * 1024) {
    return whole(`This file is larger than the limit of ${MAX_KILOBYTES} KB.`, 'Move large vars to dbt_project.yml.');
  }
  const lineCounter = new LineCounter();
  const document = parseDocument(content.replaceAll(/\r\n?/g, '\n'), {
    lineCounter,
    merge: true,
    prettyErrors: false,
    logLevel: 'error',
  });
  const at = (offset: number): Location => ({ file, line: lineCounter.linePos(offset).line });
  // Later syntax errors mostly follow from the first.
  const [error] = document.errors;
  if (error)
    return { mistakes: [{ ...at(error.pos[0]), message: `Invalid YAML: ${error.message}.`, fix: syntaxFix(error) }] };

  let data: unknown;
  try {
    keepTextAsWritten(document);
    for (const level of levelsOf(document)) readSwitchesAsDbtDoes(document.getIn([...level, 'vars'], true));
    // Through JSON, as an alias may refer to itself.
    data = JSON.parse(JSON.stringify(document.toJS()));
  } catch (error) {
    return whole(`Invalid YAML: ${messageOf(error).split('\n')[0]}.`, 'Check its anchors and aliases.');
  }
  const result = SETTINGS.safeParse(data);
  const found = [
    ...(result.error?.issues ?? []).flatMap((issue) => mistakesOf(issue, data)),
    ...levelsOf(document).flatMap((level) => misspeltTargetKeys(data, [...level, 'target'])),
  ];
  if (result.success && found.length === 0) return { settings: result.data };
  const mistakes = found.map(({ path, message, fix }) => ({ ...at(offsetOf(document, path)), message, fix }));
  return { mistakes: mistakes.sort((a, b) => a.line - b.line) };
}

export function requireSettings(file: string, content: Content): Settings {
  const parsed = parseSettings(file, content);
  if ('settings' in parsed) return parsed.settings;
  throw new InputError(
    parsed.mistakes.map(({ line, message, fix }) => `${file}:${line}: ${message} ${fix}`).join('\n'),
  );
}
