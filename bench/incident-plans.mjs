// What goes wrong in a lane, and the harmless things that happen around it.
import { buildsOn, DAY, HOPS, HOUR, RELEASE_HOUR } from './incident-estate.mjs';

const MERGE_HOURS = [10, 13, 16];
const LONG_AGO = 5 * DAY;

const modelId = ({ name }) => `model.estate.${name}`;
const sourceId = ({ table }) => `source.estate.raw.${table}`;

function editValue(step, random) {
  step.terms.push(random.pick(['- p.fee', `* 0.${random.between(5, 9)}`, `- ${random.between(2, 50)}`]));
}

function mishap({ lane, day, random }, feed, what) {
  // Monday's build of a weekday lane is the first to see Friday's and Saturday's loads too.
  const evenings = [1, 2, 3].filter((back) => back === 1 || (!buildsOn(lane, day - DAY) && !what.retried));
  feed.mishaps.set(day - random.pick(evenings) * DAY, what);
}

const feedOnPath = ({ lane, random }) => (random.chance(0.7) ? lane.feeds.sales : lane.feeds.rates);

/** Each plants its fault and returns the cause that should be named. `merge` gives the commit, once it is made. */
export const FAULTS = {
  'missed-load'(scene) {
    const feed = feedOnPath(scene);
    mishap(scene, feed, scene.random.pick([{ skipped: true }, { state: 'FAIL' }, { state: 'ABORT' }]));
    return { asset: sourceId(feed) };
  },
  'partial-load'(scene) {
    const feed = feedOnPath(scene);
    mishap(scene, feed, { share: scene.random.between(5, 60) / 100 });
    return { asset: sourceId(feed) };
  },
  'schema-change'(scene) {
    const feed = feedOnPath(scene);
    const column = feed === scene.lane.feeds.sales ? 'amount' : 'rate';
    const types = ['NUMBER(38,0)', 'VARCHAR', 'FLOAT', 'NUMBER(12,1)'].filter((type) => type !== feed.schema[column]);
    mishap(scene, feed, { retyped: { [column]: scene.random.pick(types) } });
    return { asset: sourceId(feed), column };
  },
  'fan-out'({ lane, random, merge }) {
    const step = lane.steps[random.between(0, HOPS - 2)];
    const join = { type: random.pick(['left', 'inner']), factor: random.between(14, 40) / 10 };
    return { asset: modelId(step), merge: merge(() => step.joins.push(join)) };
  },
  'definition-change'({ lane, random, merge }) {
    const form = random.pick(['expression', 'expression', 'macro', 'filter']);
    const step = form === 'macro' ? lane.steps[lane.macroHop] : random.pick(lane.steps);
    if (form === 'filter')
      return { asset: modelId(step), merge: merge(() => step.filters.push(`p.id % ${random.between(9, 999)} <> 0`)) };
    const edit = form === 'macro' ? () => (lane.macroFactor /= 2) : () => editValue(step, random);
    return { asset: modelId(step), column: step.column, merge: merge(edit) };
  },
};

function plantDecoys(scene, episodeDay) {
  const { lane, day, random, merge } = scene;
  const anyStep = () => random.pick(lane.steps);
  merge(() => random.pick(lane.sides).factor++);
  merge(() => anyStep().label++);
  merge(() => anyStep().layout++);
  // Merged before the symptom, but too late for the release that showed it.
  merge(() => editValue(anyStep(), random), day - DAY + (RELEASE_HOUR + 2) * HOUR);
  merge(() => editValue(anyStep(), random), episodeDay - LONG_AGO + 12 * HOUR);

  const { sales, rates, visits } = lane.feeds;
  mishap(scene, visits, random.pick([{}, { skipped: true }, { state: 'FAIL' }, { share: 0.2 }]));
  mishap(scene, sales, random.pick([{}, { retried: true }]));
  mishap(scene, rates, random.pick([{}, { retyped: { note: `VARCHAR(${random.between(10, 999)})` } }]));
}

function questionAbout(column, day, random) {
  const spelled = (options) => new Date(day).toLocaleDateString('en-GB', { timeZone: 'UTC', ...options });
  const when = random.pick([
    spelled({ weekday: 'long' }),
    spelled({ day: 'numeric', month: 'long' }),
    new Date(day).toISOString().slice(0, 10),
  ]);
  return random.pick([
    `why did ${column} change on ${when}?`,
    `What happened to \`${column}\` on ${when}?`,
    `why does ${column} look wrong since ${when}`,
  ]);
}

/** Plans an incident of `kind`, or a control, that shows at the lane's first build from `episodeDay` on. */
export function planIncident(lane, kind, episodeDay, random) {
  let day = episodeDay;
  while (!buildsOn(lane, day)) day += DAY;
  let lastBuild = day - DAY;
  while (!buildsOn(lane, lastBuild)) lastBuild -= DAY;
  const merges = [];
  const merge = (edit, at = lastBuild + random.pick(MERGE_HOURS) * HOUR) => {
    merges.push({ lane, edit, at });
    return merges.at(-1);
  };
  const scene = { lane, day, random, merge };
  plantDecoys(scene, episodeDay);
  const cause = FAULTS[kind]?.(scene);
  return { kind, cause, merges, question: questionAbout(lane.steps.at(-1).column, day, random) };
}
