/** Slips in a node's YAML at which dbt stops parsing, such as an argument that is indented too little. */
import type { Problem } from '../../estate/index.js';
import { entriesOf, isData, lineOf, listOf, recordsOf, type Data } from '../project/data.js';
import type { Node } from '../project/node.js';
import type { Project } from '../project/project.js';
import { namedItems } from '../project/properties.js';
import type { TestCall } from './test-id.js';

const BUILT_IN = ['unique', 'not_null', 'accepted_values', 'relationships'];

function testListFaults(owner: Data, file: string): Problem[] {
  const tests = owner.data_tests ?? owner.tests;
  const fault = (line: number, message: string, fix: string): Problem => ({
    severity: 'fault',
    code: 'invalid-properties',
    file,
    line,
    message,
    fix,
  });
  if (tests && !Array.isArray(tests))
    return [fault(lineOf(owner), 'The tests are not a list.', 'Start each test with `- `.')];
  return listOf(tests).flatMap((test) => {
    const keys = entriesOf(test).map(([key]) => key);
    if (!isData(test) || keys.length < 2 || keys.includes('test_name')) return [];
    const message = `A test has several names: ${keys.join(', ')}.`;
    return [fault(lineOf(test), message, "Indent its arguments further than the test's name.")];
  });
}

export function layoutFaults({ properties, member }: Node, file: string): Problem[] {
  const problems: Problem[] = [];
  const columns = recordsOf(properties.columns);
  // Most are in order, and rendering every name would cost time.
  if (
    !Array.isArray(properties.columns) ||
    columns.length < properties.columns.length ||
    columns.some(({ name }) => name === undefined)
  )
    namedItems(properties, 'columns', member, file, problems);
  return [...problems, ...[properties, ...columns].flatMap((owner) => testListFaults(owner, file))];
}

/** False only when every macro could be read, and none is this test. */
export function mayBeDefined({ macros, missingPackages, unreadMacros }: Project, { name }: TestCall): boolean {
  if (BUILT_IN.includes(name) || missingPackages.length + unreadMacros.length > 0) return true;
  return [...macros.values()].some((all) => all.has(`test_${name}`));
}
