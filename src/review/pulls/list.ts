import type { Pull, Pulls, ReportSummary } from './pull.js';

export interface ListedPull extends Pull {
  /** Absent for a change in a checkout that has not been analysed yet. Opening it does that. */
  readonly latest?: ReportSummary;
}

interface PullQuery {
  /** `open` includes drafts and a checkout's own change. */
  readonly state?: 'open' | 'merged' | 'closed';
  /** Each word must be in its number, title, author or branch. */
  readonly q?: string;
  readonly page: number;
}

export interface PullList {
  readonly pulls: readonly ListedPull[];
  /** How many match, on all pages. */
  readonly total: number;
  readonly page: number;
  readonly pageSize: number;
}

const PAGE_SIZE = 50;

function matches({ state, id, title, author, branch }: Pull, query: PullQuery): boolean {
  const group = state === 'draft' || state === 'local' ? 'open' : state;
  const text = [`#${id}`, title, author, branch].join(' ').toLowerCase();
  const words = (query.q ?? '').toLowerCase().split(/\s+/);
  return group === (query.state ?? group) && words.every((word) => text.includes(word));
}

export async function listPulls(source: Pulls, query: PullQuery): Promise<PullList> {
  const { page } = query;
  const found = (await source.all()).filter((pull) => matches(pull, query));
  const shown = found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  const pulls = await Promise.all(shown.map(async (pull) => ({ ...pull, latest: await source.latest(pull) })));
  return { pulls, total: found.length, page, pageSize: PAGE_SIZE };
}
