import {
  type Answer,
  type Findings,
  Operation,
  performOperation,
  type Reading,
  readWords,
  type Step,
  type Thread,
  type World,
} from '../../ask/index.js';
import { answerText } from '../../report/index.js';
import { blamingInput, InputError } from '../input-error.js';
import type { Workspace } from '../workspace.js';
import type { Plugins } from './plugins.js';
import type { AskScope } from './scope.js';
import { openWorld } from './world.js';

type Host = Pick<Workspace, 'store' | 'analyser'>;

export interface AskOptions {
  /** Milliseconds since the epoch. */
  readonly now?: number;
  /** From the last answer. */
  readonly thread?: Thread;
  /** What a question that names nothing is about, such as the column on a commented line. The thread's comes first. */
  readonly subject?: string;
  readonly onStep?: (step: Step) => void;
  /** Instead of those that the environment configures. */
  readonly plugins?: Plugins;
}

const worded = (findings: Findings): Answer => ({ ...findings, text: answerText(findings) });

async function answerWords(world: World, question: string, options: AskOptions): Promise<Findings> {
  return performOperation(world, await readWords(world, question, options), options.thread);
}

/** Answers a question in plain words. One that cannot be read, or names nothing known, gets an answer that says so. */
export function ask(host: Host, scope: AskScope, question: string, options: AskOptions = {}): Promise<Answer> {
  return blamingInput(async () => {
    const { world, notes, interpreter } = await openWorld(host, scope, options);
    const { thread, subject } = options;
    const perform = (operation: Operation) => performOperation(world, { operation }, thread);
    const conversation = { question, now: world.now, timezone: world.timezone, thread, subject, perform };
    const chosen = (await interpreter?.(conversation)) ?? [];
    const main = chosen.at(-1) ?? (await answerWords(world, question, options));
    return worded({
      ...main,
      notes: [...main.notes, ...notes],
      ...(chosen.length > 1 && { earlier: chosen.slice(0, -1) }),
    });
  });
}

/** Runs one operation, whose arguments are checked first. */
export function perform(host: Host, scope: AskScope, operation: Operation, options: AskOptions = {}): Promise<Answer> {
  return blamingInput(async () => {
    const parsed = Operation.safeParse(operation);
    if (!parsed.success)
      throw new InputError(parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('\n'));
    const { world, notes } = await openWorld(host, scope, options);
    const findings = await performOperation(world, { operation: parsed.data }, options.thread);
    return worded({ ...findings, notes: [...findings.notes, ...notes] });
  });
}

/** The operation that the built-in reader takes a question for. */
export function readQuestion(
  host: Host,
  scope: AskScope,
  question: string,
  options: AskOptions = {},
): Promise<Reading> {
  return blamingInput(async () => readWords((await openWorld(host, scope, options)).world, question, options));
}
