/** Loads and builds that failed, came late or did not run, and loads that brought too little. */
import { type FeedState, type MatchedRun, succeeded } from '../../runtime/index.js';
import type { Change } from '../answer.js';
import { weekdayIn } from '../calendar.js';
import { changeOf, citing } from '../changes.js';
import { endOf } from '../executions.js';
import { count, type Inquiry, nameOf, namesOf, WEIGHTS } from './inquiry.js';
import type { Miss, Timeline } from './timeline.js';
import { batchOf, isMadeUp } from './volume.js';

/** A load is partial when it is this far below the usual, and well outside its usual spread. */
const SHORTFALL = 0.2;
const SPREADS = 3;
/** A load this far above the usual is mentioned. */
const EXCESS = 0.5;

const jobOf = ({ runs }: Timeline, run?: MatchedRun): string => `\`${(run ?? runs.at(-1))?.job.name ?? ''}\``;

/** What is not mapped is reported once, as the end of the trail. */
export const mappedLoads = (inquiry: Inquiry): Timeline[] =>
  inquiry.each('load').filter(({ stop, runs }) => stop.site.mapped === true || runs.length > 0);

/** The absence of a run only means something if its origin has reported since. */
function isHeardFrom(inquiry: Inquiry, feeds: readonly FeedState[], { runs }: Timeline, since: number): boolean {
  const origin = runs.at(-1)?.origin ?? '';
  return (
    feeds.some(({ feed, watermark = 0 }) => feed.startsWith(origin) && watermark > since) ||
    inquiry.each().some((other) => other.runs.some((run) => run.origin === origin && run.startedAt > since))
  );
}

function missText(inquiry: Inquiry, timeline: Timeline, { at, run }: Miss): string {
  const { role, period, builds } = timeline;
  const who =
    role === 'load' ? `${jobOf(timeline, run)}, which loads ${nameOf(timeline)},` : `The build of ${nameOf(timeline)}`;
  const started = inquiry.when(run?.startedAt ?? at);
  const what = {
    none: `did not run on ${started}, as it does on other ${weekdayIn(at, inquiry.world.timezone)}s`,
    failed: `failed on ${started}`,
    skipped: `was skipped on ${started}`,
    running: `started on ${started} and is not known to have finished`,
    success: `was late: it finished on ${inquiry.when(run ? endOf(run) : at)}, and was needed on ${inquiry.when(period.due)}`,
  }[run?.state ?? 'none'];
  const last = builds.findLast((build) => endOf(build) < at);
  return `${who} ${what}.${last ? ` Its last success before that was on ${inquiry.when(last.startedAt)}.` : ''}`;
}

/** The version that a build failed on, when it had never succeeded with it. */
function failingVersion({ stop, versions, builds }: Timeline, { run }: Miss): { change?: Change; text: string } {
  const lastBuilt = builds.findLast(({ startedAt }) => startedAt < (run?.startedAt ?? 0))?.version ?? Infinity;
  const job = run?.state === 'failed' ? versions.find(({ number }) => number === run.version) : undefined;
  if (!job || !stop.site.asset || job.number <= lastBuilt) return { text: '' };
  return { change: changeOf(stop.site.asset, job, undefined), text: ` It was the first try of ${citing(job.commit)}.` };
}

/** Reports the missed runs, and returns true if there are none. */
function reportMisses(inquiry: Inquiry, feeds: readonly FeedState[], timeline: Timeline): boolean {
  const { role, slots, stop, stoppedEarlier } = timeline;
  const misses = timeline.misses.filter(({ slot }) => !(role === 'load' && slot && isMadeUp(timeline, slot)));
  const [first] = misses;
  if (!first) return true;
  if (!first.run && !isHeardFrom(inquiry, feeds, timeline, first.at)) {
    const summary = `${nameOf(timeline)} was due on ${inquiry.when(first.at)}, but nothing has been reported since, so either it or its connector has stopped.`;
    inquiry.cannotCheck(role === 'load' ? 'missed-load' : 'missed-build', timeline, summary);
    return false;
  }
  const isLast = misses.at(-1)?.slot === slots?.at(-1);
  // dbt skips what lies below a failure, so the cause is the first one.
  const isKnockOn =
    first.run?.state !== 'failed' && [...stop.inputs].some((id) => inquiry.timelines.get(id)?.misses.length);
  const others = misses.length > 1 ? ` In all, ${misses.length} runs were missed.` : '';
  const { change, text } = failingVersion(timeline, first);
  inquiry.suspect(timeline, {
    kind: 'missed-load',
    weight: isKnockOn ? WEIGHTS.incidental : isLast && !stoppedEarlier ? WEIGHTS.lastRunMissed : WEIGHTS.earlierRun,
    change,
    summary:
      missText(inquiry, timeline, first) +
      text +
      others +
      (isLast ? '' : ' Later loads ran, and were not seen to make up for it.'),
    at: first.run?.startedAt ?? first.at,
    run: first.run,
  });
  return false;
}

const feeding = ({ runs, period }: Timeline): MatchedRun[] =>
  runs.filter((run) => endOf(run) > period.good && endOf(run) <= period.due);

function clearLoad(inquiry: Inquiry, timeline: Timeline): void {
  const { slots, bad, stop, misses } = timeline;
  const [job, table, tries] = [jobOf(timeline, bad), nameOf(timeline), feeding(timeline)];
  const successes = tries.filter(succeeded);
  const last = successes.at(-1);
  if (last) {
    inquiry.runsOfNote.push({ asset: stop.site.node.asset, run: last });
    const times = successes.length === 1 ? '' : ` ${successes.length} times, last`;
    const retried =
      successes.length < tries.length || misses.length > 0
        ? ' A run that did not succeed was made up for in time.'
        : '';
    const loaded = `${job} loaded ${table}${times} on ${inquiry.when(last.startedAt)}`;
    if (slots) inquiry.ruleOut('missed-load', timeline, `${loaded}, and none that was due is missing.${retried}`);
    else
      inquiry.cannotCheck(
        'missed-load',
        timeline,
        `${loaded}, but it has no steady schedule to show whether another was due.`,
      );
  } else if (slots?.length === 0 && bad) {
    inquiry.ruleOut(
      'missed-load',
      timeline,
      `No load of ${table} was due. ${job} last ran on ${inquiry.when(bad.startedAt)}.`,
    );
  } else
    inquiry.cannotCheck(
      'missed-load',
      timeline,
      `No load of ${table} is recorded for the period, and it is not known that one was due.`,
    );
}

export async function checkMissedRuns(inquiry: Inquiry): Promise<void> {
  const feeds = await inquiry.world.feeds();
  const loads = mappedLoads(inquiry);
  // A trail that ends outside dbt is reported separately.
  const unseen = loads.filter(({ runs, stop }) => runs.length === 0 && (stop.site.asset ?? stop.inputs.size > 0));
  for (const timeline of unseen)
    inquiry.cannotCheck(
      'missed-load',
      timeline,
      `No load of ${nameOf(timeline)} is recorded, so neither whether it ran nor its size is known.`,
    );
  for (const timeline of loads)
    if (timeline.runs.length > 0 && reportMisses(inquiry, feeds, timeline)) clearLoad(inquiry, timeline);

  const quiet = inquiry.each('build').filter((timeline) => reportMisses(inquiry, feeds, timeline));
  const built = quiet.filter(
    (timeline) =>
      timeline.slots !== undefined || timeline.runs.some((run) => run === timeline.bad && run !== timeline.good),
  );
  const unknown = quiet.filter((timeline) => !built.includes(timeline));
  if (built.length > 0)
    inquiry.ruleOut('missed-build', undefined, `No build of ${namesOf(built)} was left failed or overdue.`);
  if (unknown.length > 0)
    inquiry.cannotCheck('missed-build', undefined, `No build of ${namesOf(unknown)} is recorded for the period.`);
}

export function checkPartialLoads(inquiry: Inquiry): void {
  for (const timeline of mappedLoads(inquiry)) {
    const { period, slots } = timeline;
    const spans = slots ?? [{ from: period.good + 1, until: period.due + 1 }];
    const batches = spans.map((span) => ({ span, ...batchOf(timeline, span) })).filter(({ runs }) => runs.length > 0);
    const measured = batches.flatMap(({ span, runs, rows, usual }) => {
      const run = runs.at(-1);
      if (!run || rows === undefined || !usual) return [];
      const isShort = usual.median - rows > Math.max(SHORTFALL * usual.median, SPREADS * (usual.high - usual.low));
      const isSwollen = rows - usual.median > Math.max(EXCESS * usual.median, SPREADS * (usual.high - usual.low));
      const weekday = weekdayIn(run.startedAt, inquiry.world.timezone);
      const text = `${jobOf(timeline, run)} wrote ${count(rows)} rows to ${nameOf(timeline)} on ${inquiry.when(run.startedAt)}, against a median of ${count(usual.median)} on ${usual.runs} earlier ${weekday}s.`;
      return [{ span, run, text, isSwollen, isShort: isShort && !isMadeUp(timeline, span) }];
    });
    const [short, last] = [measured.findLast(({ isShort }) => isShort), measured.at(-1)];
    const swollen = measured.findLast(({ isSwollen }) => isSwollen);
    if (swollen && timeline.misses.length === 0)
      inquiry.cannotCheck('fan-out', timeline, `${swollen.text} Only its data can show whether some came twice.`);
    if (short) {
      const weight = short === last ? WEIGHTS.partial : WEIGHTS.earlierRun;
      inquiry.suspect(timeline, {
        kind: 'partial-load',
        weight,
        summary: short.text,
        at: short.run.startedAt,
        run: short.run,
      });
    } else if (measured.length < batches.length) {
      const lack = batches.some(({ rows }) => rows === undefined)
        ? 'do not count their rows'
        : 'have fewer than two earlier weeks to be compared with';
      inquiry.cannotCheck('partial-load', timeline, `The loads of ${nameOf(timeline)} ${lack}.`);
    } else if (last) {
      inquiry.ruleOut(
        'partial-load',
        timeline,
        last.text + (measured.length > 1 ? ' The loads before it left nothing short.' : ''),
      );
    }
  }
}
