/** dbt refuses a whole project over a `docs` block that is broken, defined twice, or named but absent. */
import type { Location, Problem } from '../../estate/index.js';
import { scanBlocks } from '../../jinja/index.js';
import type { Issue, Derived, CachedTree } from '../cache/workspace.js';
import { hasJinja } from '../context/values.js';
import { tryTemplate, type DocCall } from '../validation/templates.js';
import { invalidJinja } from './macros.js';
import type { DbtProject } from './project.js';

interface DocBlock {
  readonly name: string;
  readonly line: number;
  readonly issue?: Issue;
}

function listBlocks(text: string): Derived<DocBlock[]> {
  if (!/\{%[-+]?\s*docs\b/.test(text)) return { value: [] };
  try {
    const value = scanBlocks(text, '', ['docs']).map(({ name, line, body, bodyLine }) => {
      const { issue } = hasJinja(body) ? tryTemplate(body) : {};
      return { name, line, ...(issue && { issue: { ...issue, line: bodyLine + issue.line - 1 } }) };
    });
    return { value };
  } catch (error) {
    return { issue: invalidJinja(error) };
  }
}

export async function docBlockFaults(
  workspace: CachedTree,
  project: DbtProject,
  calls: readonly (Location & { readonly call: DocCall })[],
): Promise<Problem[]> {
  const problems: Problem[] = [];
  const defined = new Set(['__overview__']);
  let isComplete = project.missingPackages.length === 0;
  for (const member of project.members.filter(({ editable }) => editable || calls.length > 0)) {
    const report = (issue: Issue, file: string) => member.editable && problems.push({ ...issue, file });
    const files = member.contents.docs.map(({ file }) => file);
    for (const [file, outcome] of await workspace.derive('doc-blocks', files, listBlocks)) {
      if ('issue' in outcome) {
        isComplete = false;
        if (outcome.issue.severity === 'fault') report(outcome.issue, file);
        continue;
      }
      for (const { name, line, issue } of outcome.value) {
        if (issue) report({ ...issue, message: `In the docs block ${name}: ${issue.message}` }, file);
        const [message, fix] = [`Two docs blocks are named ${name}.`, 'Rename or remove one of them.'];
        if (defined.has(`${member.name}.${name}`))
          report({ severity: 'fault', code: 'duplicate-name', line, message, fix }, file);
        defined.add(name).add(`${member.name}.${name}`);
      }
    }
  }
  const missing = isComplete ? calls.filter(({ call }) => !defined.has(call.join('.'))) : [];
  return [
    ...problems,
    ...missing.map(({ call, file, line }): Problem => {
      const message = `doc('${call.join("', '")}') does not exist.`;
      const fix = 'Check the spelling, or restore the docs block.';
      return { file, line, severity: 'fault', code: 'missing-doc', message, fix };
    }),
  ];
}
