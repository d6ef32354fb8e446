/** A tool's result, cut to what an agent's context can take. Whatever is cut is said to be. */
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';

const MAX_TEXT = 16_000;
const MAX_JSON_BYTES = 32_000;

interface Room {
  readonly items: number;
  readonly characters: number;
}

const ROOMS: readonly Room[] = [Infinity, 100, 50, 25, 10, 5, 2].map((items) => ({
  items,
  characters: Math.max(500, items * 100),
}));

/** `cuts` gets the greatest length that was cut at each path. */
function shrink(value: unknown, room: Room, path: string, cuts: Record<string, number>): unknown {
  const cut = (length: number) => (cuts[path] = Math.max(cuts[path] ?? 0, length));
  if (typeof value === 'string' && value.length > room.characters) {
    cut(value.length);
    return `${value.slice(0, room.characters)}…`;
  }
  if (Array.isArray(value)) {
    if (value.length > room.items) cut(value.length);
    return value.slice(0, room.items).map((item) => shrink(item, room, `${path}[]`, cuts));
  }
  return typeof value === 'object' && value !== null ? shrinkFields(value, room, `${path}.`, cuts) : value;
}

const shrinkFields = (value: object, room: Room, prefix: string, cuts: Record<string, number>) =>
  Object.fromEntries(Object.entries(value).map(([key, field]) => [key, shrink(field, room, prefix + key, cuts)]));

function within(facts: object, room: Room): Record<string, unknown> {
  const cuts: Record<string, number> = {};
  const kept = shrinkFields(facts, room, '', cuts);
  return Object.keys(cuts).length > 0 ? { ...kept, truncated: cuts } : kept;
}

function fitted(facts: object): Record<string, unknown> {
  for (const room of ROOMS) {
    const kept = within(facts, room);
    if (Buffer.byteLength(JSON.stringify(kept)) <= MAX_JSON_BYTES) return kept;
  }
  return within(facts, { items: 0, characters: 500 });
}

/** `command` is where to get all of it. */
export function toolResult(text: string, facts: object, command: string): CallToolResult {
  const structuredContent = fitted(facts);
  const isCut = text.length > MAX_TEXT || 'truncated' in structuredContent;
  const notice = `\n\nThis result was cut to fit, so what it leaves out may still be affected. \`${command} --format json\` has all of it.`;
  return { content: [{ type: 'text', text: text.slice(0, MAX_TEXT) + (isCut ? notice : '') }], structuredContent };
}
