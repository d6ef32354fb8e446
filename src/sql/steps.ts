import { readPlan } from './plan.js';
import { type Step, Trace } from './trace.js';

export type { Step } from './trace.js';

/** The pieces of one query that decide its rows, and those that decide each column: what a report can quote. */
export function querySteps(serialisedPlan: string): { rows(): readonly Step[]; column(key: string): readonly Step[] } {
  const plan = readPlan(serialisedPlan);
  return {
    rows: () => new Trace(plan).rows(plan.root).steps,
    column: (key) => (plan.shape.includes(key) ? new Trace(plan).column(plan.root, plan.shape.indexOf(key)).steps : []),
  };
}
