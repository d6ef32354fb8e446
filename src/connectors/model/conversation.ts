import type { Findings, QuestionOperation, Thread } from '../../ask/index.js';

export interface Conversation {
  readonly question: string;
  readonly now: number;
  readonly timezone: string;
  readonly thread?: Thread;
  readonly subject?: string;
  perform(operation: QuestionOperation): Promise<Findings>;
}

/** Chooses operations, and returns the findings to show, the main one last. With none, the built-in reader answers. */
export type Interpreter = (conversation: Conversation) => Promise<readonly Findings[]>;
