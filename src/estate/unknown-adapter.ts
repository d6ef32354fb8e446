/** Where the adapter is one that we do not know, most of our rules are only guesses about it. */
import type { Problem } from './asset.js';

/** What dbt itself refuses, before any adapter or warehouse has a say. */
const CERTAIN =
  /^(missing-(ref|doc|version|package|project)|ref-\w+|hidden-ref|duplicate-name|template-error|invalid-(jinja|yaml|properties|project|package|config|test|selector))$/;

/** The gaps that may come of the adapter's own syntax, types or macros. */
const OF_ADAPTER = ['unsupported-sql', 'unsupported-jinja', 'seed-type'];

const NOTE = 'Callisto does not know the adapter';

/** The problem as a gap that names the adapter. */
export function doubted(problem: Problem, adapter: string): Problem {
  if (problem.message.includes(NOTE)) return problem;
  const message = `${problem.message} ${NOTE} \`${adapter}\`, which may allow that.`;
  return { ...problem, severity: 'gap', message };
}

/** A node's problem as far as it holds for `unknownAdapter`, if it has one. */
export function problemOn(unknownAdapter: string | undefined, problem: Problem): Problem {
  const isDoubtful = problem.severity === 'fault' ? !CERTAIN.test(problem.code) : OF_ADAPTER.includes(problem.code);
  return unknownAdapter !== undefined && isDoubtful ? doubted(problem, unknownAdapter) : problem;
}
