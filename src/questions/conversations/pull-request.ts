import type { Answer, Thread } from '../../ask/index.js';
import { withInputErrors } from '../../errors/input.js';
import type { Estate } from '../../estate/index.js';
import {
  findMergeBase,
  listCommit,
  openRepository,
  openTree,
  RepositoryError,
  resolveCommit,
} from '../../git/index.js';
import { githubKey } from '../../history/index.js';
import { readCodeOwners } from '../../project/code-owners.js';
import { openRevisions, type PackageOptions } from '../../project/revisions.js';
import { isSettingsFile, settingsInTree } from '../../project/settings/load.js';
import { compileSettings, projectFolders, type Settings } from '../../project/settings/schema.js';
import type { Workspace } from '../../project/workspace.js';
import { holds, subjectAt } from './line-subject.js';
import { askInPublic } from './public.js';

interface CommentedLine {
  readonly file: string;
  /** Absent for a comment on the whole file. */
  readonly line?: number;
  /** The head that the comment was written on. */
  readonly commit: string;
  /** The line is on the diff's left side, and so is counted in the merge base. */
  readonly isRemoved: boolean;
}

export interface PullRequestQuestion extends Pick<PackageOptions, 'cloneUrl' | 'credentials'> {
  readonly repositoryId: number;
  /** The mirror, and the commits at the tips of the base branch and the pull request. */
  readonly dir: string;
  readonly base: string;
  readonly head: string;
  readonly settings: Settings;
  readonly isPublic: boolean;
  readonly text: string;
  readonly thread?: Thread;
  readonly commented?: CommentedLine;
}

const NOT_MERGED =
  "Versions and runs are the default branch's. The impact report covers this pull request's own changes.";

/** For the questions that could be taken to be about the pull request itself. */
const withScope = (answer: Answer): Answer =>
  ['versions', 'runtime', 'root-cause'].includes(answer.operation.intent) ||
  (answer.intent === 'clarify' && answer.problem === 'missing')
    ? { ...answer, notes: [...answer.notes, NOT_MERGED] }
    : answer;

export function settingsAt(dir: string, commit: string): Promise<Settings> {
  return withInputErrors(async () => {
    const repository = await openRepository(dir);
    return settingsInTree(openTree(repository, await listCommit(repository, commit), isSettingsFile));
  });
}

/** Answers about the pull request's head, with the base's settings and code owners. Undefined when withheld. */
export function askInPullRequest(workspace: Workspace, question: PullRequestQuestion): Promise<Answer | undefined> {
  return withInputErrors(async () => {
    const { base, head, settings, text, thread, commented } = question;
    const repository = await openRepository(question.dir);
    const dirs = projectFolders(settings);
    const estateAt = async (commit: string): Promise<Estate> => {
      // Packages are resolved as a review resolves them: what only a pull request asks for is trusted less.
      const listings = { base: await listCommit(repository, base), head: await listCommit(repository, commit) };
      const { trees } = await openRevisions(repository, listings, { ...question, dirs, dataDir: workspace.dataDir });
      return workspace.analyser.lineage(trees.head, { settings: compileSettings(settings, dirs), sql: true });
    };
    const atHead = await estateAt(head);

    const readLine = async ({ file, line, commit, isRemoved }: CommentedLine) => {
      try {
        const written = await resolveCommit(repository, commit);
        const shown = isRemoved ? await findMergeBase(repository, base, written) : written;
        const estate = shown === head ? atHead : await estateAt(shown);
        return { subject: subjectAt(estate, file, line), estate, commit: shown };
      } catch (error) {
        if (!(error instanceof RepositoryError)) throw error;
        // A force-push took the commit away, and with it the meaning of the line's number.
        return { subject: subjectAt(atHead, file), estate: atHead, commit: head };
      }
    };
    const place = commented && (await readLine(commented));

    const isExposed = question.isPublic && !settings.report.warehouseOnPublic;
    const ask = isExposed ? askInPublic : (await import('../index.js')).ask;
    const codeOwners = await readCodeOwners(repository, base);
    const scope = { kind: 'repository', key: githubKey(question.repositoryId), settings, codeOwners } as const;
    const options = { thread, subject: place?.subject?.name };
    const answer = await ask(workspace, { ...scope, head: atHead }, text, options);
    if (answer?.intent !== 'clarify' || !place?.subject || holds(atHead, place.subject))
      return answer && withScope(answer);

    // "Who reads this?" is asked most of all about a line that the pull request deletes.
    const earlier = await ask(workspace, { ...scope, head: place.estate }, text, options);
    if (earlier === undefined || earlier.intent === 'clarify') return answer;
    const note = `The head of this pull request has no \`${place.subject.name}\`, so this is about commit \`${place.commit.slice(0, 7)}\`.`;
    return { ...earlier, notes: [note, ...earlier.notes] };
  });
}
