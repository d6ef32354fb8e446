import { type Command, Option } from 'commander';
// Past impact's index, which would load the whole comparison into this process.
import { type Verdict, VERDICTS } from '../../impact/impact.js';
import { type ProjectOptions, withProjectOptions } from '../options.js';
import { printImpact } from '../output.js';
import { inSession } from '../session.js';
import { EXIT } from '../status.js';

interface ImpactOptions extends ProjectOptions {
  readonly base?: string;
  readonly head?: string;
  readonly failOn?: Verdict;
}

async function impact(options: ImpactOptions): Promise<void> {
  const { format, failOn } = options;
  const result = await inSession(options, ({ app, analyser, onProgress }) =>
    app.checkoutImpact({ analyser }, { ...options, onProgress }),
  );
  await printImpact(result, format);
  if (failOn && VERDICTS.indexOf(result.verdict) <= VERDICTS.indexOf(failOn)) {
    process.stderr.write(`The verdict is ${result.verdict}, which reaches --fail-on ${failOn}.\n`);
    process.exitCode = EXIT.verdictReached;
  }
}

export function addImpact(program: Command): void {
  const command = program
    .command('impact')
    .summary('say what a change breaks and whom it reaches')
    .description('Compare the head with its merge base, and say what breaks, what data changes and whom it reaches.')
    .option('--base <rev>', 'what the change will be merged into (default: the default branch)')
    .option('--head <rev>', 'the change (default: the work tree, uncommitted files included)')
    .addOption(
      new Option('--fail-on <verdict>', 'exit with 1 on this verdict or a worse one; worst first').choices(VERDICTS),
    )
    .addHelpText(
      'after',
      `
Examples:
  callisto impact                                  your work against the default branch
  callisto impact --base HEAD^ --head HEAD         the last commit
  callisto impact --format markdown > comment.md   the pull request comment
  callisto impact --fail-on breaking               stop a CI job on a break`,
    );
  withProjectOptions(command, ['terminal', 'markdown', 'json']).action(impact);
}
