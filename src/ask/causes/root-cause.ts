import { type Asset, sameName } from '../../estate/index.js';
import { DAY, HOUR, WEEK } from '../../runtime/durations.js';
import { iso } from '../../runtime/iso.js';
import type { Reached, Step, Suspect } from '../answer.js';
import { dayIn, timeOf, zoned } from '../calendar.js';
import { refOf } from '../executions.js';
import type { OperationOf } from '../operation.js';
import { badTime, type Outcome } from '../outcome.js';
import { exactName, labelOf, nodeOf, placeKey, Sites, type Target } from '../sites.js';
import { cutShort, walkDown } from '../walk-down.js';
import { type Trail, walkUp } from '../walk-up.js';
import type { PastGraph, World } from '../world.js';
import { checkDefinitions } from './definitions.js';
import { checkFanOuts, checkLostRows } from './fan-out.js';
import { Inquiry } from './inquiry.js';
import { checkMissedRuns, checkPartialLoads } from './loads.js';
import { ranked } from './ranking.js';
import { checkLogs } from './run-logs.js';
import { checkSchemas } from './schemas.js';
import { type Period, type Timeline, timelinesOf } from './timeline.js';

/** How long after the period a merge is still worth ruling out by name. */
const AFTERMATH = 3 * DAY;
/** What is built from this hour on is first seen the next day. */
const EVENING = 17;
const BUILDS_SAMPLED = 5;

function windowOf({ now, timezone }: World, { from, to }: OperationOf<'root-cause'>) {
  const start = timeOf(from ?? '', timezone, 'start');
  const endOfDay = start === undefined ? now : zoned(start, timezone).endOf('day').toMillis();
  const end = Math.min(now, timeOf(to ?? '', timezone, 'end') ?? endOfDay);
  if (start === undefined) return { from: end - WEEK, to: end, assumed: true };
  // One who names an hour saw the number then, and it was built before.
  return from?.includes('T') && to === undefined
    ? { from: start - DAY, to: Math.min(now, start), assumed: false }
    : { from: start, to: end, assumed: false };
}

/** Each asset that ran an older version than the graph holds, as it was when it ran. */
async function laggards({ past }: World, graph: PastGraph, timelines: Iterable<Timeline>): Promise<Map<string, Asset>> {
  const found = new Map<string, Asset>();
  for (const { stop, versions, bad } of timelines) {
    const [ran, next] = bad?.version === undefined ? [] : versions.slice(bad.version - 1);
    if (!ran || !next || next.commit.time > graph.commit.time) continue;
    const asset = await (await past?.atCommit(ran.commit.sha))?.asset(stop.site.node.asset);
    if (asset) found.set(asset.id, asset);
  }
  return found;
}

/** The path as it was at the symptom. Undefined when the subject did not exist then. */
async function pathAtSymptom(world: World, target: Target, period: Period) {
  const { asset: id } = target.site.node;
  const graph = await world.past?.at(period.bad);
  const walk = async (replacements?: ReadonlyMap<string, Asset>) => {
    const sites = new Sites(world, graph, period.bad, replacements);
    const site = await sites.byId(id);
    if (!site && target.site.asset) return undefined;
    // A dashboard that was declared or first seen later is taken to have read the same tables then.
    const trail = await (site ? walkUp(sites, { ...target, site }) : walkUp(new Sites(world), target));
    return { trail, timelines: await timelinesOf(world, trail, id, period) };
  };
  const first = await walk();
  const replacements =
    first && graph ? await laggards(world, graph, first.timelines.values()) : new Map<string, Asset>();
  return replacements.size > 0 ? walk(replacements) : first;
}

function isBuiltInTheEvening({ timezone }: World, timelines: Iterable<Timeline>, before: number): boolean {
  const nearest = [...timelines].find(({ role, runs }) => role === 'build' && runs.length > 0);
  const latest = nearest?.builds.filter(({ startedAt }) => startedAt < before).slice(-BUILDS_SAMPLED) ?? [];
  return latest.length > 1 && latest.every(({ startedAt }) => zoned(startedAt, timezone).hour >= EVENING);
}

/** From the cause down to the subject; with no cause, from the furthest source of its value. */
function pathFrom({ reached }: Trail, cause: Suspect | undefined, subject: Reached): Reached[] {
  const isAt = (place: Pick<Reached, 'asset' | 'column'>) => (node: Reached) =>
    sameName(exactName(node), exactName(place));
  const all = [subject, ...reached];
  const first = cause
    ? (all.find(isAt(cause)) ?? all.find(({ asset }) => asset === cause.asset))
    : (reached.findLast(({ via }) => via !== 'rows') ?? reached.at(-1));
  const path = [first ?? subject];
  for (const { through } of path) {
    const next = through && all.find(isAt(through));
    if (next && !path.includes(next)) path.push(next);
  }
  return path;
}

async function otherReaders(world: World, cause: Suspect, path: readonly Reached[]): Promise<Reached[]> {
  const sites = new Sites(world);
  const site = await sites.byId(cause.asset);
  const onPath = new Set(path.map(placeKey));
  const readers = site ? await walkDown(sites, { site, column: cause.column }) : [];
  return readers.filter((node) => !onPath.has(placeKey(node)));
}

export async function rootCause(world: World, target: Target, operation: OperationOf<'root-cause'>): Promise<Outcome> {
  const step = (kind: Step['kind'], summary: string) => world.onStep?.({ kind, summary });
  const subject = nodeOf(target);
  const { from, to, assumed } = windowOf(world, operation);
  const day = dayIn(from, world.timezone);
  if (from > to) return badTime(from > world.now ? `${day} is in the future.` : 'The period ends before it starts.');

  step('walk', `Walking upstream of \`${labelOf(subject)}\``);
  const pathSince = (start: number) => pathAtSymptom(world, target, { good: start - 1, bad: to, due: to, witness: [] });
  const asAsked = await pathSince(from);
  const isDay = !assumed && !operation.from?.includes('T');
  const takesInEvening = isDay && isBuiltInTheEvening(world, asAsked?.timelines.values() ?? [], from);
  const found = takesInEvening ? await pathSince(from - (24 - EVENING) * HOUR) : asAsked;
  if (!found) return badTime(`\`${subject.name}\` was not on the default branch on ${day}.`);
  const { trail, timelines } = found;
  const inquiry = new Inquiry(world, timelines, operation.symptom);
  step('missed-load', 'Checking that every load and build ran');
  await checkMissedRuns(inquiry);
  step('partial-load', 'Comparing each load with the same weekday');
  checkPartialLoads(inquiry);
  step('schema-change', "Comparing the sources' columns");
  await checkSchemas(inquiry);
  step('definition-change', 'Reading the versions that went live');
  await checkDefinitions(inquiry, Math.min(world.now, to + AFTERMATH));
  step('fan-out', 'Comparing row counts');
  checkFanOuts(inquiry);
  checkLostRows(inquiry);
  if (world.logs) step('logs', 'Searching the logs');
  const logs = await checkLogs(inquiry);

  const suspects = ranked(inquiry);
  const [cause] = suspects;
  const path = pathFrom(trail, cause, { ...subject, via: 'value', evidence: 'parsed', depth: 0 });
  if (cause) step('readers', 'Finding what else it reaches');
  const readers = cause ? await otherReaders(world, cause, path) : [];
  const { good, bad, steppedBack } = inquiry.each('build').find(({ runs }) => runs.length > 0) ?? {};
  return {
    facts: {
      intent: 'root-cause',
      subject,
      window: { from: iso(from), to: iso(to), assumed },
      builds: { good: good && refOf(good), symptom: bad && bad !== good ? refOf(bad) : undefined },
      cause: cause ?? null,
      suspects,
      path,
      upstream: trail.reached,
      ruledOut: inquiry.ruledOut,
      notChecked: inquiry.notChecked,
      logs,
      readers,
      trailEnds: trail.ends,
    },
    notes: [
      ...(assumed ? [`No day was given, so the seven days from ${day} were examined.`] : []),
      ...(takesInEvening ? ['It is built in the evening, so the evening before was examined too.'] : []),
      ...(steppedBack && bad
        ? [`Nothing was built in that period, so the build of ${inquiry.when(bad.startedAt)} was examined.`]
        : []),
      ...cutShort(readers),
    ],
  };
}
