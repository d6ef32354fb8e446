import type { SchemaColumn, SightingRecord } from '../../runtime/index.js';
import { type Inquiry, nameOf, WEIGHTS } from './inquiry.js';
import { mappedLoads } from './loads.js';
import type { Timeline } from './timeline.js';

const SIGHTINGS_READ = 400;

const plain = (type: string): string => type.toUpperCase().replace(/\s+/g, '');

/** `VARCHAR(50)` to `VARCHAR(100)`, or more digits at the same scale, holds every value as it was. */
function onlyWidens(before: string, after: string): boolean {
  const [was, is] = [before, after].map((type) => /^(\w+)\((\d+)(,\d+)?\)$/.exec(plain(type)));
  return !!was && !!is && was[1] === is[1] && was[3] === is[3] && Number(is[2]) >= Number(was[2]);
}

function changeTo({ name, type }: SchemaColumn, { columns = [] }: SightingRecord): string | undefined {
  const now = columns.find((column) => column.name === name);
  if (!now) return 'disappeared';
  const isSame =
    type === undefined || now.type === undefined || plain(type) === plain(now.type) || onlyWidens(type, now.type);
  return isSame ? undefined : `changed type from \`${type}\` to \`${now.type}\``;
}

async function checkSchema(inquiry: Inquiry, timeline: Timeline, key: string): Promise<void> {
  const { stop, period } = timeline;
  // What no recorded job writes is only seen by the run that reads it, which reports when it ends.
  const readers = timeline.runs.length > 0 ? [] : period.witness;
  const seenBy = (time: number) => readers.find(({ startedAt }) => startedAt === time)?.endedAt ?? time;
  const [good, due] = [seenBy(period.good), seenBy(period.due)];
  const read = async (asOf: number) =>
    (await inquiry.world.outside(asOf).sightings(key, SIGHTINGS_READ)).filter(({ columns }) => columns?.length);
  const [earlier, later] = [await read(good), (await read(due)).filter(({ at }) => at > good).reverse()];
  // Each origin spells types its own way.
  const before = earlier.find(({ origin }) => later.some((sighting) => sighting.origin === origin));
  const since = later.filter(({ origin }) => origin === before?.origin);
  const after = since.at(-1);
  if (!before || !after)
    return inquiry.cannotCheck(
      'schema-change',
      timeline,
      `The columns of ${nameOf(timeline)} were not recorded both before and during the period.`,
    );

  const onPath = ({ name }: SchemaColumn) => stop.anyColumn || stop.columns.has(name);
  const changed = (before.columns ?? []).flatMap((column) => {
    const first = since.find((sighting) => changeTo(column, sighting) !== undefined);
    return first ? [{ ...column, at: first.at, how: changeTo(column, first), isBack: !changeTo(column, after) }] : [];
  });
  for (const { name, at, how, isBack } of changed.filter(onPath)) {
    const lasting = stop.values.has(name)
      ? WEIGHTS.schema
      : stop.columns.has(name)
        ? WEIGHTS.value
        : WEIGHTS.earlierRun;
    inquiry.suspect(timeline, {
      kind: 'schema-change',
      column: name,
      weight: isBack ? WEIGHTS.earlierRun : lasting,
      summary: `\`${stop.site.node.name}.${name}\` ${how}, first seen on ${inquiry.when(at)}.${isBack ? ' It has since changed back.' : ''}`,
      at,
      run: timeline.builds.findLast(({ startedAt }) => startedAt <= at),
    });
  }
  if (changed.some(onPath)) return;
  const unlisted = [...stop.columns].filter((name) => !before.columns?.some((column) => column.name === name));
  if (unlisted.length > 0)
    return inquiry.cannotCheck(
      'schema-change',
      timeline,
      `The recorded columns of ${nameOf(timeline)} do not include \`${unlisted[0]}\`.`,
    );
  const aside = changed[0] ? ` \`${changed[0].name}\` ${changed[0].how}, but it is not on the path.` : '';
  inquiry.ruleOut(
    'schema-change',
    timeline,
    `No column of ${nameOf(timeline)} on the path was dropped or retyped between ${inquiry.when(before.at)} and ${inquiry.when(after.at)}.${aside}`,
  );
}

export async function checkSchemas(inquiry: Inquiry): Promise<void> {
  for (const timeline of mappedLoads(inquiry)) await checkSchema(inquiry, timeline, timeline.stop.site.key ?? '');
}
