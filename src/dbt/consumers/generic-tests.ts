import type { Location, Problem } from '../../estate/index.js';
import { quote } from '../context/relation.js';
import { applyLayers, isEnabled, renderLayer } from '../project/config.js';
import {
  dataOf,
  entriesOf,
  flagOf,
  isData,
  lineOf,
  listOf,
  recordsOf,
  textOf,
  textsOf,
  type Data,
} from '../project/data.js';
import { foldersOf } from '../project/declare.js';
import type { Node } from '../project/node.js';
import { ownersOf } from '../project/owners.js';
import { follow, listed, mergeReads, readOf, referencesIn, type Listed, type Surroundings } from './reads.js';
import { layoutFaults, mayBeDefined } from './test-faults.js';
import { modelArgument, testId, testName, type TestCall } from './test-id.js';

const words = (text: string) => text.split(/\s+/);

/** Settings that may stand among a test's arguments. */
const CONFIG_KEYS = new Set(
  words(`severity tags enabled where limit warn_if error_if fail_calc store_failures store_failures_as meta database schema
    alias`),
);

/** Arguments of dbt's, dbt_utils' and dbt_expectations' tests that hold columns or SQL over the tested table. */
const OWN_ARGUMENTS = words(`column_name combination_of_columns column_A column_B column_list compare_columns group_by
  group_by_columns partition_by expression row_condition condition from_condition lower_bound_column upper_bound_column
  sort_column timestamp_column date_col date_column_name`);

/** The same, over the other table that a test names. */
const OTHER_ARGUMENTS = words(
  'field to_condition compare_columns compare_expression compare_group_by compare_row_condition',
);

interface Written extends TestCall {
  readonly customName?: string;
  readonly config: [string, unknown][];
}

/** A test is `unique`, `{ unique: {...} }` or `{ test_name: unique, ... }`. */
function parseTest(test: unknown, column: string | undefined): Written | undefined {
  const [first] = entriesOf(test);
  const [fullName, body] =
    isData(test) && 'test_name' in test ? [textOf(test.test_name), test] : (first ?? [textOf(test), {}]);
  if (!fullName) return undefined;
  const entries = entriesOf(body).filter(
    ([key]) => !['test_name', 'name', 'description', 'config', 'arguments'].includes(key),
  );
  const args = [...entries.filter(([key]) => !CONFIG_KEYS.has(key)), ...entriesOf(dataOf(body).arguments)];
  const dot = fullName.lastIndexOf('.');
  return {
    ...(dot > 0 && { namespace: fullName.slice(0, dot) }),
    name: fullName.slice(dot + 1),
    args: Object.fromEntries(column === undefined ? args : [...args, ['column_name', column]]),
    customName: textOf(dataOf(body).name),
    config: [...entries.filter(([key]) => CONFIG_KEYS.has(key)), ...entriesOf(dataOf(body).config)],
  };
}

/** Undefined when the test names no column, and so may read any. */
function ownExpressions({ name, args }: Written, hasOther: boolean): string[] | undefined {
  const column = textOf(args.column_name);
  // On a column, the expression is the rest of a comparison, such as `>= 0`.
  const whole =
    name === 'expression_is_true' && column ? { ...args, expression: `${column} ${textOf(args.expression)}` } : args;
  const keys = name.includes('not_contain') ? [] : [...OWN_ARGUMENTS, ...(hasOther ? [] : ['field'])];
  const expressions = keys.flatMap((key) => textsOf(whole[key]));
  return expressions.length > 0 || /row_?count|fewer_rows/.test(name) ? expressions : undefined;
}

function genericTest(surroundings: Surroundings, node: Node, test: Written, location: Location): Listed[] {
  const { registry, expressions } = surroundings;
  const { member, project } = node;
  const name = test.customName ?? testName(test, node);
  const own = test.config.length > 0 ? [renderLayer(test.config, member.jinja, location)] : [];
  const config = applyLayers(
    surroundings.config.layersFor(member, 'data_tests', [member.name, ...foldersOf(node.path), name], own),
  );
  const references = Object.values(test.args).flatMap((value) =>
    typeof value === 'string' ? referencesIn(value) : [],
  );
  if (!isEnabled(config) || references.some((reference) => registry.isDisabled(node, reference))) return [];

  const problems: Problem[] = [];
  if (!mayBeDefined(project, test)) {
    const message = `There is no test named ${test.name}.`;
    const fix = 'Check the spelling, or restore its definition.';
    problems.push({ ...location, severity: 'fault', code: 'undefined-macro', message, fix });
  }
  const others = follow(registry, node, references, location, problems);
  // A test of whether columns exist still runs without them, so at `warn` it stops nothing.
  const onlyWarns =
    /column_to_exist|columns_to_(?:match|contain)/.test(test.name) && textOf(config.severity)?.toLowerCase() === 'warn';
  const mine = onlyWarns ? [] : ownExpressions(test, references.length > 0);
  const theirs = OTHER_ARGUMENTS.flatMap((key) => textsOf(test.args[key]));
  const consumer = {
    id: testId(test, name, node, member.name) + node.id.slice(node.uniqueId.length),
    kind: 'test',
    type: test.name,
    name,
    location,
    evidence: 'declared',
    reads: mergeReads([
      readOf(node.id, mine && expressions.inAll([...mine, ...textsOf(config.where)])),
      ...others.map(({ id }) => readOf(id, theirs.length > 0 ? expressions.inAll(theirs) : undefined)),
    ]),
    problems,
    owners: ownersOf(project, config),
  } as const;
  const attributes = (): Data => ({
    config: { enabled: true, materialized: 'test', severity: 'ERROR', where: null, meta: {}, tags: [], ...config },
    meta: config.meta ?? {},
    tags: listOf(config.tags),
    column_name: test.args.column_name ?? null,
    attached_node: node.sourceName ? null : node.uniqueId,
    test_metadata: {
      name: test.name,
      namespace: test.namespace ?? null,
      kwargs: { ...test.args, model: modelArgument(node) },
    },
  });
  return [listed('nodes', node, consumer, attributes)];
}

/** The tests in a node's YAML. They are read from their arguments, without rendering. */
export function genericTests(surroundings: Surroundings, node: Node): Listed[] {
  const file = node.propertiesFile;
  if (file === undefined || node.kind === 'test') return [];
  surroundings.problems.push(...layoutFaults(node, file));
  const testsOn = (owner: Data, column?: string) =>
    listOf(owner.data_tests ?? owner.tests).flatMap((item) => {
      const test = parseTest(item, column);
      return test ? genericTest(surroundings, node, test, { file, line: lineOf(item, lineOf(owner)) }) : [];
    });
  const columnName = (column: Data) => {
    const name = textOf(column.name) ?? '';
    return flagOf(column.quote) ? quote(name, node.project.settings.dialect) : name;
  };
  return [
    ...recordsOf(node.properties.columns).flatMap((column) => testsOn(column, columnName(column))),
    ...testsOn(node.properties),
  ];
}
