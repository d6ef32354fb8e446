import type { Command } from 'commander';
import picocolors from 'picocolors';
import { type Environment, readTogether } from '../../environment/index.js';
import { operatorEnvironment, withoutSecrets } from '../../secrets/index.js';
import type { Finding } from '../../setup/doctor/index.js';
import { EXIT, exitOnceFlushed } from '../exit.js';
import { printable } from '../failure.js';
import { configOption, type ProjectOptions, projectOption, withCommonOptions } from '../options.js';
import { print, printJson, wantsColour } from '../output.js';
import { inProject } from '../session.js';

const COLOURS = {
  ok: 'green',
  problem: 'red',
  warning: 'yellow',
  'not-checked': 'yellow',
  'not-set-up': 'dim',
} as const;
const STATE_WIDTH = 13;
const SEE = 'docs/settings.md lists them.';

export async function findings(env: Environment, dataDir: string | undefined): Promise<Finding[]> {
  const { planSync } = await import('../../ingest/sync-plan.js');
  const { readQuestionLimit } = await import('../../questions/conversations/index.js');
  const { readRetention } = await import('../../maintenance/index.js');
  const { checkHost, checkSources, examine, outcome } = await import('../../setup/doctor/index.js');
  const { checkGitHub } = await import('../../github/doctor/index.js');
  const { checkSlack } = await import('../../slack/doctor.js');
  const { readWebConfig } = await import('../../web/index.js');
  let site: ReturnType<typeof readWebConfig> = {};
  const variables = await examine('Variables', SEE, () => {
    readTogether(env, { web: () => (site = readWebConfig(env)), planSync, readQuestionLimit, readRetention });
    return outcome.ok('Those for the web app, syncing, questions and retention are valid.');
  });
  const rest = [checkHost(env, { ...site, dataDir }), checkGitHub(env, site), checkSources(env), checkSlack(env)];
  const all = [variables.state === 'ok' ? variables : { ...variables, fix: SEE }, ...(await Promise.all(rest)).flat()];
  // A service's error may quote what it was sent.
  return all.map((finding) => ({ ...finding, detail: withoutSecrets(finding.detail) }));
}

function render(all: readonly Finding[]): string {
  const colours = picocolors.createColors(wantsColour());
  const spelt = (state: string): string => state.replaceAll('-', ' ');
  const lines = all.map((finding) => {
    const fix = finding.state === 'ok' ? '' : `\n→ ${finding.fix}`;
    const text = printable(`${finding.subject}: ${finding.detail}${fix}`).replaceAll(
      '\n',
      '\n'.padEnd(STATE_WIDTH + 1),
    );
    return colours[COLOURS[finding.state]](spelt(finding.state).padEnd(STATE_WIDTH)) + text;
  });
  const counts = Object.keys(COLOURS).flatMap((state) => {
    const { length } = all.filter((finding) => finding.state === state);
    return length > 0 ? `${spelt(state)}: ${length}` : [];
  });
  return [...lines, '', counts.join(', ')].join('\n');
}

/** A server's own folder holds no project, and is not searched for one. */
async function projectFindings(options: ProjectOptions): Promise<Finding[]> {
  const { checkProjects } = await import('../../setup/doctor/index.js');
  const { cloneOf, enclosingProject } = await import('../../project/checkout.js');
  if (!(options.project ?? enclosingProject(process.cwd()) ?? cloneOf(process.cwd()))) return [];
  return checkProjects(() => inProject(options, (project) => project.targets(options.project !== undefined)));
}

async function doctor(options: ProjectOptions): Promise<void> {
  const all = [...(await findings(operatorEnvironment(), options.dataDir)), ...(await projectFindings(options))];
  if (options.format === 'json') printJson({ findings: all });
  else print(render(all));
  if (all.some(({ state }) => state === 'problem')) process.exitCode = EXIT.problemFound;
  exitOnceFlushed();
}

export function addDoctor(program: Command): void {
  const command = program
    .command('doctor')
    .summary('check each connection and permission')
    .description(
      "Try each connection and permission that the server's variables set up, and say how to fix each gap. In a dbt repository, say what each project is read as. It posts nothing, and exits with 1 if it finds a problem.",
    )
    .addOption(projectOption())
    .addOption(configOption());
  withCommonOptions(command, ['terminal', 'json']).action(doctor);
}
