import { columnKey } from '../../sql/index.js';
import { digestOf } from '../cache/digest.js';
import type { Outcome, Workspace } from '../cache/workspace.js';
import { dataOf, field, flagOf, textOf } from '../project/data.js';
import type { Node } from '../project/node.js';
import { summariseSeed, type SeedFile } from '../project/seed.js';
import { unsourced, type Body } from './asset-of.js';
import { declaredColumns, openShape } from './declared-columns.js';

function seedBody(node: Node, outcome: Outcome<SeedFile>, code: readonly string[]): Body {
  const { config, location, project } = node;
  const { dialect } = project.settings;
  if ('issue' in outcome) {
    const declared = declaredColumns(node);
    const problems = [...node.problems, { ...outcome.issue, file: location.file }];
    return {
      shape: openShape(declared),
      columns: unsourced(declared, dialect),
      definition: { kind: 'opaque' },
      problems,
      code,
    };
  }
  const { header, rowCount, unordered, columns: cells } = outcome.value;
  const quoted = flagOf(config.quote_columns) ?? dialect !== 'snowflake';
  const columns = header.map((name) => ({
    key: columnKey(quoted ? name : name.trim(), dialect, quoted),
    type: textOf(field(dataOf(config.column_types), name)),
  }));
  const content = {
    rowCount,
    unordered: digestOf(
      unordered,
      columns.map(({ type }) => type?.toLowerCase()),
    ),
    columns: columns.map(({ type }, index) => digestOf(cells[index], type?.toLowerCase())),
  };
  return {
    shape: columns.map(({ key }) => key),
    columns: unsourced(columns, dialect),
    definition: { kind: 'seed', content },
    problems: node.problems,
    code,
  };
}

/** Reads the seeds together, as there may be hundreds. */
export async function readSeeds(workspace: Workspace, seeds: readonly Node[]): Promise<Map<Node, Body>> {
  const delimiterOf = ({ config }: Node) => textOf(config.delimiter) || ',';
  const bodies = new Map<Node, Body>();
  for (const delimiter of new Set(seeds.map(delimiterOf))) {
    const group = seeds.filter((seed) => delimiterOf(seed) === delimiter);
    const files = group.map(({ location }) => location.file);
    const outcomes = await workspace.derive(`seed${delimiter}`, files, (text) => summariseSeed(text, delimiter));
    for (const seed of group) {
      const outcome = outcomes.get(seed.location.file);
      if (outcome) bodies.set(seed, seedBody(seed, outcome, [workspace.contentId(seed.location.file)]));
    }
  }
  return bodies;
}
