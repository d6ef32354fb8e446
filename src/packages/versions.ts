import semver from 'semver';
import { Unavailable } from './errors.js';
import type { Request } from './request.js';

interface Bound {
  readonly operator: semver.Operator;
  readonly version: string;
}

const OPERATORS = ['>=', '<=', '>', '<', '='] as const;

/** dbt also takes a prerelease with no hyphen, as in `1.0.0b1`. */
const parse = (version: string): string | null => semver.valid(version, { loose: true });

function boundOf(text: string): Bound {
  const operator = OPERATORS.find((candidate) => text.trim().startsWith(candidate));
  const version = parse(text.trim().slice(operator?.length ?? 0));
  if (version) return { operator: operator ?? '=', version };
  throw new Unavailable(`its version must be like 1.2.0 or [">=1.2.0", "<2.0.0"], with no template`);
}

const rangeOf = (requests: readonly Request[]): string[] =>
  requests.flatMap((request) => (request.kind === 'hub' ? request.versions : []));

export function satisfies(version: string, requests: readonly Request[]): boolean {
  const parsed = parse(version);
  const bounds = rangeOf(requests).map(boundOf);
  return parsed !== null && bounds.every((bound) => semver.cmp(parsed, bound.operator, bound.version));
}

/** The newest version that every request admits. A prerelease counts only if one opts in, or names a prerelease. */
export function newestMatch(versions: readonly string[], requests: readonly Request[]): string | undefined {
  const prereleases =
    requests.some((request) => request.kind === 'hub' && request.prerelease) ||
    rangeOf(requests).some((text) => semver.prerelease(boundOf(text).version));
  return versions
    .filter((version) => satisfies(version, requests) && (prereleases || !semver.prerelease(version, true)))
    .sort((a, b) => semver.rcompare(a, b, true))[0];
}

export const noMatch = (requests: readonly Request[]): Unavailable =>
  new Unavailable(`the hub has no version that matches ${[...new Set(rangeOf(requests))].join(', ')}`);
