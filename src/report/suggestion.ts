import { toMarkdown } from './markdown.js';
import { code } from './text.js';

interface KeptName {
  readonly from: string;
  readonly to: string;
  readonly keepsBoth: boolean;
  /** One line of source. */
  readonly replacement: string;
}

/** GitHub commits the block as it stands, so it cannot be escaped. A longer fence than any inside keeps it shut. */
export function renderSuggestion({ from, to, keepsBoth, replacement }: KeptName): string {
  const longestRun = (replacement.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  const remedy = keepsBoth ? 'This keeps both names, so they can move over later.' : 'This keeps the old name.';
  const reason = toMarkdown(['Renaming ', code(from), ' to ', code(to), ' breaks its readers. ', remedy], false);
  return `${reason}\n\n${fence}suggestion\n${replacement}\n${fence}\n`;
}
