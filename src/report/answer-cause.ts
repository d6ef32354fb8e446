import type { CauseKind, Check, RootCause, Suspect } from '../ask/index.js';
import type { Block } from './answer-blocks.js';
import { diffOf, label, linked, ownedBy, paragraph, reachedLines, type Wording } from './answer-parts.js';
import { CHECK_TITLES } from './check-titles.js';
import { clip, code, counted, joined, marked, type Text } from './text.js';

const CAUSES: Record<CauseKind, string> = {
  'missed-load': 'a missed or failed run of',
  'partial-load': 'a partial load of',
  'schema-change': 'a schema change to',
  'fan-out': 'a join that fans out in',
  'definition-change': 'a definition change to',
};

const NEAR_MISSES = 3;
const LOG_LINES = 3;
const LOG_WIDTH = 120;

const checkLine = ({ kind, summary }: Check): Text => [`${CHECK_TITLES[kind]}: `, marked(summary)];
const suspectLine = ({ confidence, summary }: Suspect): Text => [
  confidence === 'likely' ? 'Likely: ' : 'Possible: ',
  marked(summary),
];

export function periodOf({ window }: RootCause, wording: Wording): string {
  const [from, to] = [wording.day(window.from), wording.day(window.to)];
  return from === to ? `on ${from}` : `between ${from} and ${to}`;
}

function lead(facts: RootCause, wording: Wording): Text {
  const { subject, cause, notChecked, ruledOut } = facts;
  const when = periodOf(facts, wording);
  if (cause)
    return [
      `The ${cause.confidence === 'likely' ? 'likely cause' : 'best lead'} for `,
      label(subject),
      ` ${when} is ${CAUSES[cause.kind]} `,
      label(cause),
      '.',
    ];
  const open = notChecked.filter(({ kind }) => kind !== 'logs').length;
  if (ruledOut.length === 0) return ['Too little is recorded to say what happened to ', label(subject), ` ${when}.`];
  const none = ['No cause was found for ', label(subject), ` ${when}, but `];
  if (open > 0) return [none, `${counted(open, 'check')} could not be made.`];
  if (facts.logs.some(({ state }) => state === 'errors')) return [none, 'the logs hold errors.'];
  return [
    'Nothing changed on the path to ',
    label(subject),
    ` ${when}, as far as it is recorded. The move may be in the data itself.`,
  ];
}

function errorLines({ logs }: RootCause, wording: Wording): Text[] {
  return logs.flatMap((log) => {
    if (log.state !== 'errors') return [];
    const quoted = log.lines.slice(0, LOG_LINES).map(({ message }) => code(clip(message, LOG_WIDTH)));
    const more = log.more === true || log.lines.length > LOG_LINES ? ' and more' : '';
    return [
      [
        code(log.run.job),
        ` on ${wording.moment(log.run.startedAt)}, in `,
        linked(log.source, log.url ?? log.lines[0]?.url),
        ': ',
        joined(quoted, ', '),
        more,
      ],
    ];
  });
}

export function causeBlocks(facts: RootCause, wording: Wording): Block[] {
  const { cause, suspects, path, ruledOut, notChecked, readers, trailEnds } = facts;

  const change = cause?.change;
  // With no cause, the likeliest explanation is that the day is a little off.
  const nearMisses = cause ? [] : ruledOut.filter(({ nearMiss }) => nearMiss).slice(0, NEAR_MISSES);
  const place = change?.edits.find(({ after }) => after)?.after;
  return [
    { kind: 'lead', text: lead(facts, wording) },
    ...(cause
      ? [paragraph(marked(cause.summary), change?.inferred ? ' That run was matched to it by time alone.' : '')]
      : []),
    ...nearMisses.map(({ summary }) => paragraph(marked(summary))),
    ...(change ? diffOf(change) : []),
    ...(cause
      ? [
          paragraph(
            change ? [wording.commit(change), '. '] : [],
            place ? ['At ', code(`${place.file}:${place.line}`), '. '] : [],
            code(cause.name),
            ' has ',
            ownedBy(cause.owners),
            '.',
          ),
        ]
      : []),
    ...(path.length > 1 ? [paragraph('Path: ', joined(path.map(label), ' → '))] : []),
    ...wording.section('Errors in the logs', errorLines(facts, wording)),
    ...wording.section('Other suspects', suspects.slice(1).map(suspectLine)),
    ...wording.section('Ruled out', ruledOut.filter((check) => !nearMisses.includes(check)).map(checkLine)),
    ...wording.section('Could not be checked', notChecked.map(checkLine)),
    ...wording.section('Also affected', reachedLines(readers, 'its rows', true)),
    ...wording.section(
      'Where the trail ends',
      trailEnds.map(({ reason }) => marked(reason)),
    ),
  ];
}

export function timelineOf({ builds, suspects, subject }: RootCause, wording: Wording): Text[] {
  type Event = readonly [time: string | undefined, text: Text];
  const events: Event[] = [
    [builds.good?.startedAt, ['the last build before the symptom, by ', code(builds.good?.job ?? '')]],
    [builds.symptom?.startedAt, ['the build that showed the symptom in ', label(subject)]],
    ...suspects.flatMap((suspect): readonly Event[] => {
      const { change, kind, at } = suspect;
      return change
        ? ([
            [change.mergedAt, ['merged ', wording.commit(change)]],
            [change.wentLive, [label(change), ` ${change.to} first ran`]],
          ] as const)
        : ([[at, [`${CAUSES[kind]} `, label(suspect)]]] as const);
    }),
  ];
  return events
    .flatMap(([time, text]) => (time === undefined ? [] : [{ time, text }]))
    .sort((a, b) => a.time.localeCompare(b.time))
    .map(({ time, text }) => [`${wording.moment(time)}: `, text]);
}
