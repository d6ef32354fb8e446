import type { Consumer, Problem } from '../../estate/index.js';
import { distinctProblems, edgesOf, type Branch } from '../assets/branch.js';
import type { Node } from '../project/node.js';
import { ownersOf } from '../project/owners.js';
import { mergeReads, readOf } from './reads.js';

export function singularTest(
  node: Node,
  parents: readonly Node[],
  { analysed }: Branch,
  problems: readonly Problem[],
): Consumer {
  const analysis = analysed?.analysis;
  const isWhole = analysis?.plan !== undefined && problems.every(({ severity }) => severity !== 'gap');
  const assets = [...parents.map(({ id }) => id), ...(analysis?.tables ?? []).map(([id]) => id)];
  const edges = analysis
    ? edgesOf(node, analysis, [...analysis.columns.flatMap(([, , reads]) => reads), ...analysis.rowSources])
    : [];
  return {
    id: node.id,
    kind: 'test',
    name: node.name,
    location: node.location,
    evidence: 'parsed',
    reads: mergeReads([
      ...assets.map((id) => readOf(id, isWhole && !analysis.openTables.includes(id) ? [] : undefined)),
      ...edges.map(({ asset, column }) => readOf(asset, column === '*' ? undefined : [column])),
    ]),
    // A test's result is counted, not stored, so it may name a column twice.
    problems: distinctProblems(problems.filter(({ code }) => code !== 'duplicate-column')),
    owners: ownersOf(node.project, node.config),
  };
}
