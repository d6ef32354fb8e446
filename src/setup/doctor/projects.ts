import { examine, type Finding, outcome } from '../../connectors/finding.js';
import type { ProjectTarget } from '../../estate/index.js';
import { noteWords, targetWords } from '../../report/targets.js';
import { plainText, sentence } from '../../report/text.js';
import { DIALECT } from '../../sql/dialects/index.js';

function findingOn(dir: string, found: ProjectTarget, isAlone: boolean): Finding {
  const { assumed, dialect, notes = [] } = found;
  const subject = dir === '.' ? 'dbt project' : `dbt project in ${dir}`;
  const detail = [sentence(targetWords([found])), ...notes.map(noteWords)].map(plainText).join(' ');
  const keys = assumed.map((part) => (part === 'dialect' ? '`dialect`' : `\`target.${part}\``));
  // At the top level it would be said of every project.
  const place = isAlone ? 'in .callisto.yml' : 'for it under `projects` in .callisto.yml';
  const fixes = [
    ...(notes.length > 0 ? ['Correct the profile.'] : []),
    ...(keys.length > 0 ? [`Set ${keys.join(', ')} ${place}, as production has it.`] : []),
    ...(!DIALECT[dialect].known ? ['If its SQL is that of a dialect in docs/settings.md, set `dialect` to that.'] : []),
  ];
  return { subject, ...(fixes.length > 0 ? outcome.warning(detail, fixes.join(' ')) : outcome.ok(detail)) };
}

/** What each dbt project is read as. `read` gives them by folder. */
export async function checkProjects(read: () => Promise<Readonly<Record<string, ProjectTarget>>>): Promise<Finding[]> {
  let findings: Finding[] = [];
  const attempt = await examine('dbt projects', 'Run `callisto lineage` there for the cause.', async () => {
    findings = Object.entries(await read()).map(([dir, found], _, all) => findingOn(dir, found, all.length === 1));
    return outcome.ok('');
  });
  return attempt.state === 'ok' ? findings : [attempt];
}
