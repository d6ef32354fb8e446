/** dbt's selection methods. */
import { fileMatcher, fqnMatcher, globMatcher } from '../../estate/index.js';
import { dataOf, field, listOf, textOf } from '../project/data.js';
import type { Selectable, SelectionGraph } from './graph.js';

type Matcher = (node: Selectable) => boolean;

interface Method {
  /** Undefined for a value that dbt stops at when the selector is used. */
  matcher?(value: string, keys: readonly string[], graph: SelectionGraph): Matcher | undefined;
  /** All that it looks at in a node. */
  reads(node: Selectable, keys: readonly string[]): unknown;
  /** It picks only what builds no table, and leads to models by edges that the graph has in part. */
  readonly picksConsumers?: boolean;
}

/** A glob over the project's folder: it picks a file, the file that describes it, or a folder above it. */
function pathMatcher(value: string, graph: SelectionGraph): Matcher | undefined {
  const patterns = value.split('/').filter((part) => part !== '' && part !== '.');
  if (value.startsWith('/') || patterns.length === 0 || patterns.some((part) => /.\*\*|\*\*./.test(part)))
    return undefined;
  const steps = patterns.map((part) => (part === '**' ? undefined : globMatcher(part)));
  const skippingStars = (positions: Iterable<number>) => {
    const reached = new Set(positions);
    for (const at of reached) if (patterns[at] === '**') reached.add(at + 1);
    return [...reached];
  };
  const matches = (file: string, orFolder: boolean): boolean => {
    const parts = file.split('/');
    let positions = skippingStars([0]);
    if (orFolder && positions.includes(steps.length)) return true;
    return parts.some((part, index) => {
      const isFile = index === parts.length - 1;
      const moved = positions.flatMap((at) => (patterns[at] === '**' ? [at] : steps[at]?.(part) ? [at + 1] : []));
      // `**` stands for folders only.
      positions = isFile && patterns.at(-1) === '**' ? [] : skippingStars(moved);
      const counts = (isFile || orFolder) && positions.includes(steps.length);
      return counts && graph.exists(parts.slice(0, index + 1).join('/'));
    });
  };
  return ({ file, propertiesFile }) =>
    matches(file, true) || (propertiesFile !== undefined && matches(propertiesFile, false));
}

const settingOf = ({ config }: Selectable, keys: readonly string[]): unknown =>
  keys.reduce<unknown>((value, key) => field(dataOf(value), key), config);

export function configMatcher(value: unknown, keys: readonly string[]): Matcher {
  const word = typeof value === 'string' ? value.toLowerCase() : undefined;
  const equals = (setting: unknown) => setting === value || (typeof setting === 'boolean' && word === String(setting));
  return (node) =>
    ['model', 'seed', 'snapshot', 'source', 'test'].includes(node.kind) && listOf(settingOf(node, keys)).some(equals);
}

/** `[package.]name`, or for a source `source`, `source.table` or `package.source.table`. */
function nameMatcher(kind: 'source' | 'exposure', value: string): Matcher | undefined {
  const parts = value.split('.');
  if (kind === 'source' && parts.length === 1) parts.push('*');
  if (parts.length > (kind === 'source' ? 3 : 2)) return undefined;
  const matchers = parts.map(globMatcher).reverse();
  return (node) => {
    const names = [node.name, ...listOf(node.sourceName).map(String), node.package];
    return node.kind === kind && matchers.every((matches, index) => matches(names[index] ?? ''));
  };
}

function versionMatcher(value: string): Matcher | undefined {
  if (!['latest', 'prerelease', 'old', 'none'].includes(value)) return undefined;
  return ({ kind, version, latestVersion: latest = '' }) => {
    if (kind !== 'model' || version === undefined) return kind === 'model' && value === 'none';
    const gap = Number(version) - Number(latest);
    const isOlder = Number.isNaN(gap) ? version < latest : gap < 0;
    return value === (version === latest ? 'latest' : isOlder ? 'old' : 'prerelease');
  };
}

/** A method that picks a node when the value, as a glob, fits one of some texts. */
const globbing = (textsIn: (node: Selectable) => readonly string[]): Method => ({
  matcher(value) {
    const matches = globMatcher(value);
    return (node) => textsIn(node).some(matches);
  },
  reads: (node) => [...new Set(textsIn(node))].sort(),
});

/** It compares with an earlier run, which no file holds. */
const OF_A_RUN: Method = { reads: () => null };
const OF_CONSUMERS: Method = { reads: () => null, picksConsumers: true };

const METHODS: Readonly<Record<string, Method>> = {
  fqn: {
    matcher(value) {
      const matches = fqnMatcher(value);
      return ({ kind, fqn, version }) => kind !== 'source' && matches(fqn, version !== undefined);
    },
    reads: ({ fqn }) => fqn,
  },
  path: {
    matcher: (value, _, graph) => pathMatcher(value, graph),
    reads: ({ file, propertiesFile }) => [file, propertiesFile],
  },
  file: {
    matcher(value) {
      const matches = fileMatcher(value);
      return ({ file }) => matches(file);
    },
    reads: ({ file }) => file.split('/').at(-1),
  },
  package: {
    matcher(value, _, { rootPackage }) {
      const matches = globMatcher(value === 'this' ? rootPackage : value);
      return (node) => matches(node.package);
    },
    reads: (node) => node.package,
  },
  tag: globbing(({ tags }) => tags),
  group: globbing(({ kind, config }) =>
    kind === 'source' || kind === 'exposure' ? [] : listOf(textOf(config.group)).map(String),
  ),
  access: {
    matcher: (value) => (node) => node.kind === 'model' && node.config.access === value,
    reads: ({ config }) => config.access,
  },
  config: { matcher: configMatcher, reads: settingOf },
  resource_type: { matcher: (value) => (node) => node.kind === value, reads: ({ kind }) => kind },
  version: { matcher: versionMatcher, reads: ({ latestVersion }) => latestVersion },
  source: { matcher: (value) => nameMatcher('source', value), reads: () => null },
  exposure: { matcher: (value) => nameMatcher('exposure', value), reads: () => null },
  metric: OF_CONSUMERS,
  semantic_model: OF_CONSUMERS,
  saved_query: OF_CONSUMERS,
  unit_test: OF_CONSUMERS,
  test_name: OF_CONSUMERS,
  test_type: OF_CONSUMERS,
  state: OF_A_RUN,
  result: OF_A_RUN,
  source_status: OF_A_RUN,
};

/** Stands for a method that Jinja chooses, or that only another version of dbt has. */
const ANY: Method = {
  reads: ({ fqn, file, propertiesFile, latestVersion, config }) => [fqn, file, propertiesFile, latestVersion, config],
};

export const isMethod = (name: string): boolean =>
  Object.hasOwn(METHODS, name) || name === 'wildcard' || name === 'selector';

export const methodNamed = (name = ''): Method => (Object.hasOwn(METHODS, name) ? METHODS[name] : undefined) ?? ANY;
