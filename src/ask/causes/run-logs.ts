import type { RootCause } from '../answer.js';
import { refOf } from '../executions.js';
import type { Inquiry } from './inquiry.js';

/** Log searches are slow and rationed. */
const MOST_SEARCHES = 6;

function reopen(inquiry: Inquiry, asset: string): void {
  const cleared = inquiry.ruledOut.findIndex((check) => check.asset === asset && check.kind === 'partial-load');
  for (const check of cleared < 0 ? [] : inquiry.ruledOut.splice(cleared, 1))
    inquiry.cannotCheck(check.kind, inquiry.timelines.get(asset), `${check.summary} But its logs hold errors.`);
}

/** Reads the logs of the suspects' runs and of the last loads. Errors leave in doubt every table that the run loaded. */
export async function checkLogs(inquiry: Inquiry): Promise<RootCause['logs']> {
  const { logs: search } = inquiry.world;
  const runs = [...new Map(inquiry.runsOfNote.map((each) => [each.run.externalId, each])).values()];
  if (runs.length === 0) return [];
  if (!search) {
    inquiry.cannotCheck('logs', undefined, "No log search is connected, so the runs' logs were not read.");
    return [];
  }
  if (runs.length > MOST_SEARCHES)
    inquiry.cannotCheck(
      'logs',
      undefined,
      `The logs of only ${MOST_SEARCHES} of the ${runs.length} runs were searched.`,
    );
  const searched = await Promise.all(
    runs.slice(0, MOST_SEARCHES).map(async (each) => ({ ...each, result: await search(each.run) })),
  );
  for (const { asset, run, result } of searched) {
    const timeline = inquiry.timelines.get(asset);
    const whose = `${result.source} logs of \`${run.job.name}\` on ${inquiry.when(run.startedAt)}`;
    if (result.state === 'clean') inquiry.ruleOut('logs', timeline, `The ${whose} are clean.`);
    else if (result.state === 'not-checked') inquiry.cannotCheck('logs', timeline, `The ${whose}: ${result.reason}`);
    else for (const each of inquiry.runsOfNote) if (each.run.externalId === run.externalId) reopen(inquiry, each.asset);
  }
  return searched.map(({ asset, run, result }) => ({ asset, run: refOf(run), ...result }));
}
