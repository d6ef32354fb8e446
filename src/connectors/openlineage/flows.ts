/** What a merged run reads, by the best evidence that it has: its column facets, its SQL, or its inputs alone. */
import type { Evidence } from '../../estate/index.js';
import { type Flow, relationDataset, type Use, warehouseOf } from '../../runtime/index.js';
import { type ColumnLink, type DatasetFacts, type EventRun, valueOf } from './facts.js';
import { isNamed } from './statement.js';

type Link = ColumnLink & { readonly evidence: Evidence };

/** Past this many pairs of an untraced column and a source, each source may simply feed anything. */
const MAX_GUESSES = 10_000;

export const evidenceOf = ({ declared }: EventRun): Evidence => (declared ? 'declared' : 'observed');

function parsedLinks({ facets, inputs, outputs }: EventRun): Link[] {
  const keys = Object.keys(inputs);
  const warehouse = [...keys, ...Object.keys(outputs)].map(warehouseOf).find(Boolean);
  return (valueOf(facets.statement)?.reads ?? []).flatMap(({ table, guessed, ...columns }) => {
    const matches = keys.filter((key) => isNamed(key, table));
    if (matches.length === 0 && warehouse && table.split('.').length === 3)
      matches.push(relationDataset(warehouse, table));
    const evidence = guessed || matches.length > 1 ? 'inferred' : 'parsed';
    return matches.map((from): Link => ({ from, ...columns, evidence }));
  });
}

/** An input that no link accounts for may feed anything. */
function withOtherInputs(links: readonly Link[], facts: EventRun): Link[] {
  const linked = new Set(links.map(({ from }) => from));
  const others = Object.keys(facts.inputs).filter((key) => !linked.has(key));
  return [...links, ...others.map((from) => ({ from, evidence: evidenceOf(facts) }))];
}

function linksInto(output: DatasetFacts, facts: EventRun): Link[] {
  const lineage = valueOf(output.lineage);
  // One statement writes one table, and nothing says which of several it is.
  if (!lineage) return Object.keys(facts.outputs).length === 1 ? parsedLinks(facts) : [];
  const sources = [...new Set(lineage.links.map(({ from }) => from))];
  const isTooWide = lineage.untraced.length * sources.length > MAX_GUESSES;
  const untraced = (isTooWide ? [undefined] : lineage.untraced).flatMap((toColumn) =>
    sources.map((from) => ({ from, toColumn })),
  );
  return [
    ...lineage.links.map((link) => ({ ...link, evidence: evidenceOf(facts) })),
    ...untraced.map((link): Link => ({ ...link, evidence: 'inferred' })),
  ];
}

export function flowsOf(facts: EventRun, job: string): Omit<Flow, 'at'>[] {
  return Object.entries(facts.outputs).flatMap(([to, output]) =>
    withOtherInputs(linksInto(output, facts), facts)
      .filter(({ from, fromColumn, toColumn }) => from !== to || fromColumn !== toColumn)
      .map(({ from, fromColumn, toColumn, evidence }) => ({ from, fromColumn, to, toColumn, job, evidence })),
  );
}

export function columnsRead(facts: EventRun): Pick<Use, 'dataset' | 'column'>[] {
  const stated = Object.entries(facts.inputs).flatMap(([from, input]) =>
    (valueOf(input.columnsRead) ?? []).map((fromColumn): Link => ({ from, fromColumn, evidence: 'declared' })),
  );
  const reads = withOtherInputs([...stated, ...parsedLinks(facts)], facts).map(({ from, fromColumn }) => ({
    dataset: from,
    column: fromColumn,
  }));
  return [...new Map(reads.map((read) => [JSON.stringify(read), read])).values()];
}
