import type { Answer } from '../ask/index.js';
import { renderAnswerMarkdown, toMarkdown } from '../report/index.js';

/** GitHub takes 65,536 characters. This counts bytes, and leaves room for the marker and the last line. */
const MAX_BYTES = 60_000;
const TOO_LONG = 'The answer is too long for a comment. `callisto ask` prints it.';

export const WITHHELD_REPLY =
  'This repository is public, and that answer would draw on the warehouse: its runs, costs, readers or logs. Ask with `callisto ask` or in Slack, or set `report.warehouseOnPublic: true` in `.callisto.yml` on the base branch.';

export const failureReply = (cause: string | undefined): string =>
  `I could not answer that. ${cause === undefined ? "The cause is in the server's log." : toMarkdown(cause, false)}`;

/** Shortens the lists until it fits, as cutting Markdown could leave a fence open. */
export function answerReply(
  answer: Answer,
  { repositoryUrl, headSha }: { repositoryUrl?: string; headSha: string },
): string {
  for (const limit of [{}, { listLimit: 10 }, { listLimit: 2 }]) {
    const markdown = renderAnswerMarkdown(answer, { repositoryUrl, ...limit }).trimEnd();
    if (Buffer.byteLength(markdown) <= MAX_BYTES)
      return `${markdown}\n\n<sub>Answered with this pull request at \`${headSha.slice(0, 7)}\`.</sub>`;
  }
  return TOO_LONG;
}
