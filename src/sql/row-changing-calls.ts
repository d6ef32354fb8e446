import { DIALECT } from './dialects/index.js';
import { unrepeatable, WINDOWED } from './functions.js';
import type { CallTerm, SelectNode, Term } from './plan.js';
import { readPlan } from './plan-text.js';
import { SelectTerms } from './resolve/grouping.js';

const isUnlisted = (term: CallTerm): boolean =>
  !term.name.startsWith('#') && !term.name.startsWith(WINDOWED) && unrepeatable(term)?.kind === 'unknown';

/** Whether it reads a column outside any unlisted call, which no aggregate without GROUP BY could stand beside. */
const readsRow = (term: Term): boolean =>
  term.kind === 'call'
    ? !isUnlisted(term) && term.args.some(readsRow)
    : term.kind === 'column' || term.kind === 'member';

const mayAggregate = ({ groupBy, inputs, columns }: SelectNode): boolean =>
  !groupBy && inputs.length > 0 && !columns.some(({ term }) => readsRow(term));

/** The unlisted functions that stand where they could change the number of rows: by aggregating, or by returning a set. */
export function rowChangingCalls(serialisedPlan: string): string[] {
  const { nodes, dialect } = readPlan(serialisedPlan);
  const mayReturnSet = DIALECT[dialect].functions.setReturning === 'any';
  return nodes.flatMap((node, scope) => {
    if (node?.kind !== 'select' || !(mayReturnSet || mayAggregate(node))) return [];
    const values = node.columns.map(({ term }) => term);
    return new SelectTerms(scope, node.columns).calls(values, isUnlisted).map(({ name }) => name);
  });
}
