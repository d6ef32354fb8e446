// A dbt project of separate pipelines ("lanes"), each 16 models deep, and the OpenLineage events of its runs.
import { randomUUID } from 'node:crypto';

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;
export const HOPS = 16;
const SIDE_MODELS = 4;
export const MODELS_PER_LANE = HOPS + SIDE_MODELS;
/** Production runs what was merged by this hour of the evening before. */
export const RELEASE_HOUR = 20;

const VALUE_NAMES = ['amount', 'net', 'booked', 'charged', 'worth'];

export const isWeekend = (time) => new Date(time).getUTCDay() % 6 === 0;
export const buildsOn = (lane, day) => !(lane.weekdaysOnly && isWeekend(day));

export function newLane(index, random) {
  const name = `p${String(index).padStart(3, '0')}`;
  const feed = (table, hour, rows, schema) => ({ table: `${name}_${table}`, hour, rows, schema, mishaps: new Map() });
  const money = 'NUMBER(12,2)';
  const steps = Array.from({ length: HOPS }, (_, hop) => ({
    name: `${name}_step_${hop + 1}`,
    column: hop === HOPS - 1 ? `${name}_total` : random.pick(VALUE_NAMES),
    usesCte: random.chance(0.3),
    terms: [],
    filters: [],
    joins: [],
    label: 0,
    layout: 0,
  }));
  return {
    name,
    steps,
    sides: Array.from({ length: SIDE_MODELS }, (_, side) => ({
      name: `${name}_side_${side + 1}`,
      parent: random.pick(steps.slice(0, -1)),
      factor: 1,
    })),
    rateHop: random.between(2, HOPS - 3),
    macroHop: random.between(0, HOPS - 2),
    macroFactor: 1,
    weekdaysOnly: random.chance(0.4),
    weekendShare: random.pick([1, 0.7, 0.5, 0.3]),
    noise: random.pick([0.02, 0.05, 0.08]),
    tableRows: random.between(50_000, 5_000_000),
    feeds: {
      sales: feed('sales', 23, random.between(2000, 90_000), {
        id: 'NUMBER',
        amount: money,
        fee: money,
        currency: 'VARCHAR',
        label: 'VARCHAR',
        sold_at: 'TIMESTAMP_NTZ',
      }),
      rates: feed('rates', 21, random.between(500, 900), { currency: 'VARCHAR', rate: money, note: 'VARCHAR' }),
      // Only a side model reads it.
      visits: feed('visits', 22, random.between(2000, 90_000), { id: 'NUMBER', page: 'VARCHAR' }),
    },
  };
}

const source = (table) => `{{ source('raw', '${table}') }}`;

function stepSql(lane, hop) {
  const step = lane.steps[hop];
  const before = lane.steps[hop - 1];
  const parent = before ? `{{ ref('${before.name}') }}` : source(lane.feeds.sales.table);
  const read = `p.${before?.column ?? 'amount'}`;
  const scaled = hop === lane.macroHop ? `{{ ${lane.name}_scale('${read}') }}` : read;
  const value = [hop === lane.rateHop ? `${scaled} * r.rate` : scaled, ...step.terms].join(' ');
  const label = step.label ? `left(p.label, ${100 + step.label})` : 'p.label';
  const isLast = hop === HOPS - 1;
  const columns = isLast
    ? ['p.sold_at::date as day', `sum(${value}) as ${step.column}`, `max(${label}) as label`]
    : ['p.id', `${value} as ${step.column}`, 'p.fee', 'p.currency', `${label} as label`, 'p.sold_at'];
  const query = [
    `select ${columns.join(`,${' '.repeat(step.layout + 1)}`)}`,
    `from ${parent} p`,
    ...(hop === lane.rateHop ? [`left join ${source(lane.feeds.rates.table)} r on r.currency = p.currency`] : []),
    ...step.joins.map(({ type }, at) => `${type} join ${source('items')} i${at} on i${at}.sale_id = p.id`),
    ...(step.filters.length > 0 ? [`where ${step.filters.join(' and ')}`] : []),
    ...(isLast ? ['group by 1'] : []),
  ].join('\n');
  const comment = step.layout ? `-- Tidied ${step.layout} times\n` : '';
  return `${comment}${step.usesCte ? `with final as (\n${query}\n)\nselect * from final` : query}\n`;
}

export function laneFiles(lane) {
  const table = ({ table: name, schema }) => ({ name, columns: Object.keys(schema).map((name) => ({ name })) });
  const sideSql = ({ parent, factor }) =>
    `select v.page, sum(p.${parent.column}) * ${factor} as share from {{ ref('${parent.name}') }} p\n` +
    `join ${source(lane.feeds.visits.table)} v on v.id = p.id group by 1\n`;
  return Object.fromEntries([
    ...lane.steps.map(({ name }, hop) => [`models/${lane.name}/${name}.sql`, stepSql(lane, hop)]),
    ...lane.sides.map((side) => [`models/${lane.name}/${side.name}.sql`, sideSql(side)]),
    [`models/${lane.name}/sources.yml`, sourcesFile(Object.values(lane.feeds).map(table))],
    [`macros/${lane.name}.sql`, `{% macro ${lane.name}_scale(x) %}{{ x }} * ${lane.macroFactor}{% endmacro %}\n`],
  ]);
}

function sourcesFile(tables) {
  return JSON.stringify({ version: 2, sources: [{ name: 'raw', database: 'landing', schema: 'raw', tables }] });
}

export const PROJECT_FILES = {
  'dbt_project.yml': 'name: estate\nmodels:\n  estate:\n    +materialized: table\n',
  '.callisto.yml': 'dialect: snowflake\ntarget: {name: prod, database: analytics, schema: mart}\n',
  'models/sources.yml': sourcesFile([{ name: 'items', columns: [{ name: 'sale_id' }, { name: 'sku' }] }]),
};

const inWarehouse = (name) => ({ namespace: 'snowflake://example-main', name: name.toUpperCase() });

function runEvents({ job, start, state = 'COMPLETE', inputs, output, rows, schema }) {
  const shared = { producer: 'https://example.com', run: { runId: randomUUID() }, job };
  const fields = schema && Object.entries(schema).map(([name, type]) => ({ name, type }));
  const written = {
    ...inWarehouse(output),
    facets: fields ? { schema: { fields } } : {},
    outputFacets: state === 'COMPLETE' ? { outputStatistics: { rowCount: Math.round(rows) } } : {},
  };
  return [
    { ...shared, eventType: 'START', eventTime: new Date(start).toISOString() },
    { ...shared, eventType: state, eventTime: new Date(start + 60_000).toISOString(), inputs, outputs: [written] },
  ];
}

/** The loads on the evening of `day`. */
export function loadEvents(lane, day, random) {
  return Object.values(lane.feeds).flatMap((feed) => {
    const { skipped, state, retried, share = 1, retyped } = feed.mishaps.get(day) ?? {};
    Object.assign(feed.schema, retyped);
    const season = isWeekend(day) && feed !== lane.feeds.rates ? lane.weekendShare : 1;
    const run = {
      job: { namespace: 'airflow', name: `${feed.table}_ingest.load` },
      start: day + feed.hour * HOUR + random.between(0, 15) * 60_000,
      inputs: [{ namespace: 'oracle://erp:1521', name: `erp.${feed.table}` }],
      output: `landing.raw.${feed.table}`,
      rows: feed.rows * season * share * random.around(lane.noise),
      schema: feed.schema,
    };
    if (retried)
      return [...runEvents({ ...run, state: 'FAIL' }), ...runEvents({ ...run, start: run.start + HOUR / 3 })];
    return skipped ? [] : runEvents({ ...run, state });
  });
}

/** The builds in the early hours of `day`, from the lane as it stands, which is as of `commit`. */
export function buildEvents(lane, day, commit, random) {
  if (!buildsOn(lane, day)) return [];
  let rows = lane.tableRows * random.around(lane.noise);
  return lane.steps.flatMap((step, hop) => {
    rows *= step.joins.reduce((product, { factor }) => product * factor, 0.9 ** step.filters.length);
    const inputs = [
      hop === 0 ? `landing.raw.${lane.feeds.sales.table}` : `analytics.mart.${lane.steps[hop - 1].name}`,
      ...(hop === lane.rateHop ? [`landing.raw.${lane.feeds.rates.table}`] : []),
      ...(step.joins.length > 0 ? ['landing.raw.items'] : []),
    ];
    const sourceCodeLocation = { type: 'git', url: 'https://example.com/estate', version: commit };
    return runEvents({
      job: { namespace: 'dbt', name: `analytics.mart.estate.${step.name}`, facets: { sourceCodeLocation } },
      start: day + 2 * HOUR + hop * 120_000,
      inputs: inputs.map(inWarehouse),
      output: `analytics.mart.${step.name}`,
      rows: hop === HOPS - 1 ? 800 : rows,
    });
  });
}
