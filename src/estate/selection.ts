/** Named selectors, and how dbt matches a selector against a node. */
import type { Location } from './asset.js';

/** An entry of a project's selectors.yml. */
export interface Selector {
  /** The project's folder. */
  readonly project: string;
  readonly name: string;
  readonly location: Location;
  /** Whether a plain `dbt build` uses it; or the Jinja that decides that, as written. */
  readonly default: boolean | string;
  /** The ids of the models, seeds and snapshots that it is certain to select. */
  readonly selects: readonly string[];
  /** Present when the files alone do not decide all that it selects. */
  readonly unevaluated?: {
    /** Completes "it", as `uses state:` does. */
    readonly reason: string;
    /** Digest of its definition, with those that it inherits. */
    readonly digest: string;
    /** For each asset that could alter what it selects, a digest of what it could read there. */
    readonly reads: Readonly<Record<string, string>>;
  };
}

export const hasWildcard = (text: string): boolean => /[*?[\]]/.test(text);

type Step = '*' | ((char: string) => boolean);

function characterClass(members: readonly string[]): Step {
  const negated = members[0] === '!';
  const ranges: [number, number][] = [];
  const code = (index: number) => members[index]?.codePointAt(0) ?? 0;
  for (let at = Number(negated); at < members.length; at++) {
    const isRange = members[at + 1] === '-' && at + 2 < members.length;
    ranges.push([code(at), code(isRange ? (at += 2) : at)]);
  }
  return (char) => {
    const point = char.codePointAt(0) ?? 0;
    return ranges.some(([low, high]) => low <= point && point <= high) !== negated;
  };
}

/** Python's `fnmatch`. Not a regular expression, which a pattern of many stars would stall. */
export function globMatcher(pattern: string): (text: string) => boolean {
  if (!hasWildcard(pattern)) return (text) => text === pattern;
  const chars = Array.from(pattern);
  const steps: Step[] = [];
  for (let at = 0; at < chars.length; at++) {
    const char = chars[at];
    // The first member of a class may itself be `]`.
    const end = char === '[' ? chars.indexOf(']', at + (chars[at + 1] === '!' ? 3 : 2)) : -1;
    if (end < 0) steps.push(char === '*' ? '*' : (other) => char === '?' || other === char);
    else {
      steps.push(characterClass(chars.slice(at + 1, end)));
      at = end;
    }
  }
  return (text) => {
    const letters = Array.from(text);
    let [next, star, resume] = [0, -1, 0];
    for (let at = 0; at < letters.length;) {
      const step = steps[next];
      if (step === '*') [star, resume] = [next++, at];
      else if (step?.(letters[at] ?? '')) [next, at] = [next + 1, at + 1];
      else if (star < 0) return false;
      else [next, at] = [star + 1, ++resume];
    }
    return steps.slice(next).every((step) => step === '*');
  };
}

/** The `fqn:` method: a node's name, or the start of its dotted path with or without the package. */
export function fqnMatcher(selector: string): (fqn: readonly string[], versioned: boolean) => boolean {
  const parts = selector.split('.');
  const wild = parts.findIndex(hasWildcard);
  const literal = wild < 0 ? parts : parts.slice(0, wild);
  const matchesRest = wild < 0 ? () => true : globMatcher(parts.slice(wild).join('.'));
  const asVersion = parts.slice(-2).join('_');
  const matches = (fqn: readonly string[], versioned: boolean): boolean => {
    if (fqn.at(versioned ? -2 : -1) === selector || (versioned && fqn.slice(-2).join('_') === asVersion)) return true;
    const flat = fqn.join('.').split('.');
    return (
      flat.length >= parts.length &&
      literal.every((part, index) => flat[index] === part) &&
      matchesRest(flat.slice(literal.length).join('.'))
    );
  };
  return (fqn, versioned) => matches(fqn, versioned) || matches(fqn.slice(1), versioned);
}

/** The `file:` method: a file's name, with or without its extension. */
export function fileMatcher(selector: string): (file: string) => boolean {
  const matches = globMatcher(selector);
  return (file) => {
    const name = file.slice(file.lastIndexOf('/') + 1);
    return matches(name) || matches(name.replace(/(?<=.)\.[^.]+$/, ''));
  };
}

/** The method that dbt takes for a selector that names none. */
export function impliedMethod(value: string): 'path' | 'file' | 'fqn' {
  return value.includes('/') ? 'path' : /\.(sql|py|csv)$/i.test(value) ? 'file' : 'fqn';
}
