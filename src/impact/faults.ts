import type { Problem } from '../estate/index.js';

/** Their messages quote details that an unrelated edit can shift. */
const ONE_OF_A_KIND = ['unbalanced-union', 'invalid-sql', 'invalid-jinja'];

const identity = ({ code, message }: Problem): string =>
  JSON.stringify([code, ONE_OF_A_KIND.includes(code) ? '' : message]);

export const faultsOf = (problems: readonly Problem[] = []): Problem[] =>
  problems.filter(({ severity }) => severity === 'fault');
export const gapsOf = (problems: readonly Problem[] = []): Problem[] =>
  problems.filter(({ severity }) => severity === 'gap');

/** Those of `after` that the base did not have: a fault that was already there is not this change's. */
export function introduced(before: readonly Problem[], after: readonly Problem[]): Problem[] {
  const old = new Set(before.map(identity));
  return after.filter((problem) => !old.has(identity(problem)));
}
