import type { Logger } from 'pino';
import { z } from 'zod';
import { Thread } from '../ask/index.js';
import { InputError } from '../errors/input.js';
import type { Attempt, Queue, Worker } from '../jobs/queue.js';
import type { Workspace } from '../project/workspace.js';
import { askRepository, type Draft, indexedRepositories, TURN, type Turns } from '../questions/conversations/index.js';
import { answerBlocks, type Block } from '../report/index.js';
import { withoutSecrets } from '../secrets/index.js';
import type { SlackConfig } from './config.js';
import { MENTION, typedWords } from './mention.js';
import { MESSAGE, type Message, slackMessage } from './message.js';
import { chooseRepository, splitRepository, withoutSql } from './repository.js';

const JOB = z.object({ slack: z.object({ channel: z.string(), threadTs: z.string(), text: z.string() }), turn: TURN });
type Question = z.infer<typeof JOB>['slack'];

/** `waiting` is a question that needs its repository named. */
const MEMORY = z
  .object({ repository: z.string().optional(), thread: Thread.optional(), waiting: z.string().optional() })
  .catch({});

const RATE_LIMITED = z.object({ code: z.literal('slack_webapi_rate_limited_error'), retryAfter: z.number() });

export type Post = (channel: string, threadTs: string, message: Message) => Promise<void>;

const saying = (text: string): Message => slackMessage([{ kind: 'lead', text }]);

/** Turns mentions into jobs, and those jobs into replies. */
export class Answerer {
  constructor(
    private readonly channels: SlackConfig['channels'],
    private readonly workspace: Workspace,
    private readonly turns: Turns,
    private readonly post: Post,
    private readonly log: Logger,
  ) {}

  async hear(body: unknown, queue: Queue): Promise<void> {
    const { data } = MENTION.safeParse(body);
    if (!data) return;
    const { user, channel, text, ts, thread_ts: threadTs = ts } = data.event;
    // Another organisation can read a shared channel, so that takes an entry in the list.
    if (!this.channels.has(channel) && (this.channels.size > 0 || data.is_ext_shared_channel)) {
      this.log.info({ channel }, 'Ignored a mention in a channel that CALLISTO_SLACK_CHANNELS does not list');
      return;
    }
    const keys = { id: `slack ${data.event_id}`, person: `slack ${user}`, thread: `slack ${channel} ${threadTs}` };
    await this.turns.enqueue(queue, keys, { slack: { channel, threadTs, text: typedWords(text) } });
  }

  /** Takes Slack's jobs, and passes on the rest. */
  before(others: Worker): Worker {
    return {
      run: (attempt) => {
        const { data: job } = JOB.safeParse(attempt.payload);
        return job ? this.reply(job, attempt) : others.run(attempt);
      },
      waitAskedBy(error) {
        const { data } = RATE_LIMITED.safeParse(error);
        return data ? data.retryAfter * 1000 : others.waitAskedBy(error);
      },
    };
  }

  private reply({ slack, turn }: z.infer<typeof JOB>, attempt: Attempt): Promise<void> {
    return this.turns.take(attempt, turn, {
      format: MESSAGE,
      compose: async (memory) =>
        turn.isOverLimit ? { reply: saying(this.turns.limitNotice) } : this.answer(slack, MEMORY.parse(memory)),
      apologise: (err) => {
        this.log.error({ err, lane: attempt.lane }, 'Could not answer a question');
        return saying(
          `I could not answer that. ${err instanceof InputError ? withoutSecrets(err.message) : "The cause is in the server's log."}`,
        );
      },
      send: (message) => this.post(slack.channel, slack.threadTs, message),
    });
  }

  private async answer({ channel, text }: Question, memory: z.infer<typeof MEMORY>): Promise<Draft<Message>> {
    const { named, words } = splitRepository(text);
    const question = words || (memory.waiting ?? '');
    const indexed = await indexedRepositories(this.workspace.store);
    const tied = this.channels.get(channel);
    const choice = chooseRepository(indexed, { tied, named, remembered: memory.repository });
    if ('problem' in choice) return { reply: saying(choice.problem), memory: { ...memory, waiting: question } };

    const { key, name, url } = choice.repository;
    const answer = await askRepository(
      this.workspace,
      key,
      question,
      key === memory.repository ? memory.thread : undefined,
    );
    const about: Block[] = indexed.length > 1 ? [{ kind: 'note', text: `About \`${name}\`.` }] : [];
    const blocks = answerBlocks(answer, { repositoryUrl: url });
    const shown = tied === undefined && indexed.length > 1 ? withoutSql(blocks) : blocks;
    return {
      reply: slackMessage([...shown, ...about]),
      memory: { repository: key, thread: answer.thread },
    };
  }
}
