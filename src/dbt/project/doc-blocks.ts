/** dbt refuses a whole project in which a description names a `docs` block that does not exist. */
import type { Problem } from '../../estate/index.js';
import type { Workspace } from '../cache/workspace.js';
import { lineOf, recordsOf, textOf } from './data.js';
import type { Declared } from './node.js';
import type { Project } from './project.js';

const BLOCK = /\{%[-+]?\s*docs\s+(\w+)/g;
const CALL = /\{\{-?\s*doc\(\s*(?:['"]\w+['"]\s*,\s*)?['"](\w+)['"]\s*\)/g;

const namesIn = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, name = '']) => name);

export async function missingDocBlocks(
  workspace: Workspace,
  project: Project,
  nodes: readonly Declared[],
): Promise<Problem[]> {
  const calls = nodes.flatMap(({ member, properties, propertiesFile: file }) =>
    member.editable && file !== undefined
      ? [properties, ...recordsOf(properties.columns)].flatMap((item) =>
          namesIn(textOf(item.description) ?? '', CALL).map((name) => ({ name, file, line: lineOf(item) })),
        )
      : [],
  );
  if (calls.length === 0 || project.missingPackages.length > 0) return [];
  const files = project.members.flatMap(({ contents }) => contents.docs.map(({ file }) => file));
  const outcomes = [...(await workspace.derive('docs', files, (text) => ({ value: namesIn(text, BLOCK) }))).values()];
  if (outcomes.some((outcome) => 'issue' in outcome)) return [];
  const defined = new Set(outcomes.flatMap((outcome) => ('value' in outcome ? outcome.value : [])));
  return calls
    .filter(({ name }) => !defined.has(name))
    .map(({ name, file, line }) => ({
      file,
      line,
      severity: 'fault',
      code: 'missing-doc',
      message: `doc('${name}') does not exist.`,
      fix: 'Check the spelling, or restore the docs block.',
    }));
}
