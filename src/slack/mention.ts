import { z } from 'zod';

const MAX_QUESTION = 1000;

export const MENTION = z.object({
  event_id: z.string(),
  event: z.object({
    user: z.string(),
    channel: z.string(),
    text: z.string(),
    ts: z.string(),
    thread_ts: z.string().optional(),
    // A bot's message, or an edited one, is no question.
    bot_id: z.null().optional(),
    edited: z.null().optional(),
  }),
});

/** What the person typed, less the mentions. Slack turns a name such as `orders.id` into a link. */
export function typedWords(text: string): string {
  return text
    .replace(/<[@!][^<>]*>[,:]?/g, ' ')
    .replace(/<(?:[^<>|]*\|)?([^<>]*)>/g, '$1')
    .replaceAll('&lt;', '<')
    .replaceAll('&gt;', '>')
    .replaceAll('&amp;', '&')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, MAX_QUESTION);
}
