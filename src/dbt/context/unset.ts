import type { Issue } from '../cache/workspace.js';

const PREFIX = 'callisto_unset_';

/** Stands in for a var or environment variable. It reads as a name, so that the SQL around it still parses. */
export function placeholder(name: string): string {
  return PREFIX + name.toLowerCase().replace(/\W/g, '_');
}

export function isPlaceholder(name: string): boolean {
  return name.startsWith(PREFIX);
}

export function unset(kind: 'var' | 'env', name: string): Omit<Issue, 'line'> {
  return {
    severity: 'gap',
    code: kind === 'var' ? 'missing-var' : 'missing-env-var',
    message: `The ${kind === 'var' ? 'var' : 'environment variable'} ${name} has no value and no default.`,
    fix: `Set ${name} under \`${kind === 'var' ? 'vars' : 'env'}:\` in .callisto.yml.`,
  };
}
