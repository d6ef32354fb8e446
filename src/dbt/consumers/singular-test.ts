import { type Consumer, type Location, type Problem, sameName, problemOn } from '../../estate/index.js';
import { columnsInExpression, tokensOf, unknownAdapterOf } from '../../sql/index.js';
import type { Analysis } from '../assets/analysis.js';
import { distinctProblems, edgesOf, type Branch } from '../assets/branch.js';
import { isClosed, namedKeys } from '../assets/declared-columns.js';
import { textOf, type Data } from '../project/data.js';
import type { Node } from '../project/node.js';
import { ownersOf } from '../project/owners.js';
import { mergeReads, readOf } from './reads.js';

/** dbt puts a test's query in parentheses, and works out `fail_calc` over its columns. */
export function wrappingFaults(
  { project }: Node,
  location: Location,
  config: Data,
  sql: string,
  { shape, plan }: Analysis,
): Problem[] {
  const { dialect } = project.settings;
  const fault = (message: string, fix: string): Problem[] => [
    { ...location, severity: 'fault', code: 'invalid-test', message, fix },
  ];
  if (sql.trim() === '') return fault('The test has no query.', 'Write one that selects the rows at fault.');
  if (sql.includes(';') && tokensOf(sql, dialect)?.at(-1)?.key === ';')
    return fault('The test ends in a semicolon, and dbt runs it inside another statement.', 'Remove the semicolon.');
  const calculation = plan === undefined || !isClosed(shape) ? undefined : textOf(config.fail_calc);
  const absent = (calculation ? columnsInExpression(calculation, dialect) : [])?.find(
    (column) => !namedKeys(shape).some((key) => sameName(key, column)),
  );
  return absent
    ? fault(`Its fail_calc reads \`${absent}\`, which the test does not select.`, 'Correct fail_calc.')
    : [];
}

/** `guesses` are the assets that it names only if an assumed target is right, and so needs no column of. */
export function singularTest(
  node: Node,
  parents: readonly Node[],
  { analysed, guessed }: Branch,
  problems: readonly Problem[],
  guesses: ReadonlySet<string> | undefined,
): Consumer {
  const analysis = analysed?.analysis;
  const isWhole = analysis?.plan !== undefined && problems.every(({ severity }) => severity !== 'gap');
  const assets = [...parents.map(({ id }) => id), ...(analysis?.tables ?? []).map(([id]) => id)];
  const edges = analysis
    ? edgesOf(node, analysis, [...analysis.columns.flatMap(([, , reads]) => reads), ...analysis.rowSources])
    : [];
  const wrapping =
    analysed && !guessed ? wrappingFaults(node, node.location, node.config, analysed.query.sql, analysed.analysis) : [];
  return {
    id: node.id,
    kind: 'test',
    name: node.name,
    location: node.location,
    evidence: 'parsed',
    reads: mergeReads([
      ...assets.map((id) => readOf(id, isWhole && !analysis.openTables.includes(id) ? [] : undefined)),
      ...edges.map(({ asset, column }) => readOf(asset, column === '*' || guesses?.has(asset) ? undefined : [column])),
    ]),
    // A test's result is counted, not stored, so it may name a column twice.
    problems: distinctProblems([...problems.filter(({ code }) => code !== 'duplicate-column'), ...wrapping]).map(
      (problem) => problemOn(unknownAdapterOf(node.project.settings), problem),
    ),
    owners: ownersOf(node.project, node.config),
  };
}
