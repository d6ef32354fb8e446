import { once } from 'node:events';
import { InputError, messageOf } from '../errors/index.js';

/** `ok` is only for what was tried and worked. Every other state says what to do. */
export type Outcome =
  | { readonly state: 'ok'; readonly detail: string }
  | {
      readonly state: 'problem' | 'warning' | 'not-checked' | 'not-set-up';
      readonly detail: string;
      readonly fix: string;
    };

export type Finding = Outcome & { readonly subject: string };

const needing =
  (state: Exclude<Outcome['state'], 'ok'>) =>
  (detail: string, fix: string): Outcome => ({ state, detail, fix });

export const outcome = {
  ok: (detail: string): Outcome => ({ state: 'ok', detail }),
  problem: needing('problem'),
  warning: needing('warning'),
  notChecked: needing('not-checked'),
  notSetUp: needing('not-set-up'),
};

/** Long enough for a suspended warehouse to resume. */
const DEADLINE_SECONDS = 60;

/** Such an error names its own fix. */
const AS_SAID = 'Correct that, then run this again.';

/** Runs one check. If it throws or hangs, that is the problem found, and `fix` the advice. */
export async function examine(
  subject: string,
  fix: string,
  check: (signal: AbortSignal) => Outcome | Promise<Outcome>,
): Promise<Finding> {
  const signal = AbortSignal.timeout(DEADLINE_SECONDS * 1000);
  const late = once(signal, 'abort').then(() => outcome.problem(`There was no answer in ${DEADLINE_SECONDS} s.`, fix));
  try {
    return { subject, ...(await Promise.race([late, check(signal)])) };
  } catch (error) {
    return { subject, ...outcome.problem(messageOf(error), error instanceof InputError ? AS_SAID : fix) };
  }
}
