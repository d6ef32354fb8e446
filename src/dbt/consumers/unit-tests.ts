import type { Consumer, Problem } from '../../estate/index.js';
import { dataOf, entriesOf, listOf, recordsOf, textOf, type Data } from '../project/data.js';
import { ownersOf } from '../project/owners.js';
import { enabledEntries, follow, mergeReads, readOf, referencesIn, type Read, type Surroundings } from './reads.js';

/** Undefined for rows that are written as SQL or kept in a fixture file. */
function fixtureColumns({ rows, format = 'dict' }: Data): string[] | undefined {
  if (format === 'csv') return textOf(rows)?.trim().split('\n')[0]?.split(',');
  return format === 'dict' ? listOf(rows).flatMap((row) => entriesOf(row).map(([name]) => name)) : undefined;
}

export function unitTests(surroundings: Surroundings): Consumer[] {
  const { registry, expressions, project } = surroundings;
  return enabledEntries(surroundings, 'unit_tests').flatMap((entry): Consumer[] => {
    const { data, location, name } = entry;
    const model = { kind: 'ref', name: textOf(data.model) ?? '' } as const;
    if (registry.isDisabled(entry, model)) return [];
    const problems: Problem[] = [];
    const readsOf = (fixture: Data, references: Parameters<typeof follow>[2]): Read[] => {
      const names = fixtureColumns(fixture);
      const nodes = follow(registry, entry, references, location, problems);
      return nodes.map(({ id }) => readOf(id, names && expressions.inAll([...new Set(names)])));
    };
    const given = recordsOf(data.given).flatMap((fixture) =>
      readsOf(fixture, fixture.input === 'this' ? [model] : referencesIn(textOf(fixture.input) ?? '')),
    );
    return [
      {
        id: `unit_test.${entry.member.name}.${model.name}.${name}`,
        kind: 'test',
        type: 'unit',
        name,
        location,
        evidence: 'declared',
        reads: mergeReads([...readsOf(dataOf(data.expect), [model]), ...given]),
        problems,
        owners: ownersOf(project, entry.config),
      },
    ];
  });
}
