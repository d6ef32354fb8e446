// Seeded tables, and edits to a model that reads them. Every choice is random but the kind of edit.
const DAYS = 720;

export function randomFrom(seed) {
  let state = seed * 7919 + 13;
  const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
  return { between: (low, high) => low + below(high - low + 1), pick: (items) => items[below(items.length)] };
}

const FACTS = ['orders', 'payments', 'events', 'shipments'];
const DIMENSIONS = ['customers', 'accounts'];
export const TABLES = [...FACTS, ...DIMENSIONS];

/** Stored in the order of `id` and `created_at`, as a loader would leave them; the other columns are scattered. */
export function tableStatements({ between }) {
  return TABLES.map((name) => {
    const rows = FACTS.includes(name) ? between(80_000, 600_000) : between(5000, 60_000);
    return `create table raw.${name} as select range as id, hash(range, '${name}') % 5000 as customer_id,
      date '2024-01-01' + (range * ${DAYS} // ${rows})::int as created_at, ['new', 'paid', 'void'][(1 + hash(range) % 3)::int] as status,
      (hash(range, 1) % 1000)::int as amount, md5(range::varchar)[:8] as note from range(${rows})`;
  });
}

export const dayOf = (number) => new Date(Date.UTC(2024, 0, 1 + number)).toISOString().slice(0, 10);
export const LAST_BUILT = dayOf(DAYS - 3);

const source = (name) => `{{ source('raw', '${name}') }}`;
const since = (day, alias = 'f') => `${alias}.created_at >= '${dayOf(day)}'`;

function sqlOf({ from, columns = [], joins = [], where = [], incremental, union }) {
  const predicate = `{% if is_incremental() %} and f.created_at > ${incremental} {% endif %}`;
  const select = (table) =>
    `select ${['f.id', 'f.created_at', 'f.amount', ...columns].join(', ')} from ${table} f ${joins.join(' ')}
     where ${['true', ...where].join(' and ')} ${incremental ? predicate : ''}`;
  const config = `{{ config(materialized='${incremental ? 'incremental' : 'table'}') }}`;
  return `${config}\n${select(from)}${union ? ` union all ${select(union)}` : ''}`;
}

/** Each takes a random model, and returns it before and after. `parent` is how the model `parent` is stored. */
function kinds({ between, pick }, { other, dimension }) {
  const day = () => between(60, DAYS - 30);
  const plus = (model, key, ...items) => ({ ...model, [key]: [...(model[key] ?? []), ...items] });
  const joined = (model, join, column) => plus(plus(model, 'joins', join), 'columns', column);
  const lookup = (model) =>
    joined(model, `left join ${source(dimension)} d on d.id = f.customer_id`, 'd.note as label');
  const totals = (model, table, filter = 'true') =>
    joined(
      model,
      `left join (select customer_id, sum(amount) as total from ${table} t where ${filter} group by 1) s on s.customer_id = f.customer_id`,
      's.total',
    );
  const scattered = () => pick([`f.status = 'paid'`, `f.status <> 'void'`, `f.amount > ${between(100, 900)}`]);
  const gaining = (model, filter) => [model, plus(model, 'where', filter)];
  const windows = (model) => [between(30, 300), between(360, 690)].map((start) => plus(model, 'where', since(start)));
  const watermarks = ['(select max(created_at) from {{ this }})', `date '${dayOf(DAYS)}' - ${between(2, 14)}`];
  const incrementally = (model) => ({ ...model, incremental: pick(watermarks) });
  const throughParent = (model) => ({ ...model, from: `{{ ref('parent') }}` });
  return {
    'join a dimension': (model) => [model, lookup(model)],
    'join totals of another table': (model) => [model, totals(model, source(other))],
    'join recent totals': (model) => [model, totals(model, source(other), since(day(), 't'))],
    'join its own totals': (model) => [model, totals(model, model.from)],
    'join that fans out': (model) => [
      model,
      joined(model, `left join ${source(other)} o on o.id // 3 = f.id`, 'o.status as other_status'),
    ],
    'add an exists test': (model) => gaining(model, `exists (select 1 from ${source(other)} o where o.id = f.id)`),
    'union another table': (model) => [model, { ...model, union: source(other) }],
    'drop a join': (model) => [totals(model, source(other)), model],
    'swap the source': (model) => [model, { ...model, from: source(other) }],
    'add a date filter': (model) => gaining(model, since(day())),
    'lose a date filter': (model) => gaining(model, since(day())).reverse(),
    'add another filter': (model) => gaining(model, scattered()),
    'lose another filter': (model) => gaining(model, scattered()).reverse(),
    'add a filter on ids': (model) => gaining(model, `f.id > ${between(20_000, 70_000)}`),
    'widen a window': (model) => windows(model).reverse(),
    'narrow a window': windows,
    'become incremental': (model) => [model, incrementally(model)],
    'lose the incremental predicate': (model) => [incrementally(model), model],
    'select more columns': (model) => [model, plus(model, 'columns', 'f.note', 'f.status')],
    'a parent becomes a view': (model) => [throughParent(model), { ...throughParent(model), parent: 'view' }],
  };
}

export function editsFrom(random, eachKind) {
  const { between, pick } = random;
  return Object.keys(kinds(random, {})).flatMap((kind) =>
    Array.from({ length: eachKind }, () => {
      const fact = pick(FACTS);
      const tables = { other: pick(FACTS.filter((name) => name !== fact)), dimension: pick(DIMENSIONS) };
      const extras = pick([
        {},
        {},
        { where: [`f.note <> 'x'`] },
        { joins: [`left join ${source(pick(DIMENSIONS))} x on x.id = f.customer_id`], columns: ['x.status as tier'] },
      ]);
      const parentSql = `select p.id, p.customer_id, p.created_at, p.status, p.note, p.amount + o.amount as amount
        from ${source(fact)} p join ${source(tables.other)} o on o.id = p.id where ${since(between(0, 400), 'p')}`;
      const edit = kinds(random, tables)[kind];
      const [before, after] = edit({ from: source(fact), ...extras }).map((model) => ({
        model: sqlOf(model),
        parent: `{{ config(materialized='${model.parent ?? 'table'}') }}\n${parentSql}`,
      }));
      return { kind, before, after };
    }),
  );
}
