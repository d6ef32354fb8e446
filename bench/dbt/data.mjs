/** Source rows, as SQL: those of the first run, and those that arrive before the next. All are dated 2024. */
const STATES = ['placed', 'Shipped', 'shipped', 'returned', 'test', null];
const COUNTRIES = ['US', 'DE', 'FR', 'JP', null];
const TIERS = ['gold', 'silver', 'basic', null];

export const SOURCE_COLUMNS = {
  orders: {
    id: 'integer',
    cust_id: 'integer',
    amt: 'decimal(12,3)',
    disc: 'integer',
    state: 'varchar',
    chan: 'varchar',
    memo: 'varchar',
    created_ts: 'timestamp',
    modified_ts: 'timestamp',
  },
  customers: {
    id: 'integer',
    full_name: 'varchar',
    country: 'varchar',
    plan: 'varchar',
    email: 'varchar',
    modified_ts: 'timestamp',
  },
};

const literal = (value) => (typeof value === 'string' ? `'${value}'` : String(value));
const insert = (table, rows) =>
  `insert into raw.${table} values\n${rows.map((row) => `(${row.map(literal).join(', ')})`).join(',\n')};`;
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);

export function generateData({ between, pick }) {
  const time = (month) => `2024-0${month}-${between(10, 28)} ${between(10, 23)}:00:00`;
  const order = (id, created, modified = created) => [
    id,
    between(1, 10),
    between(0, 200_000) / 1000,
    pick([null, 0, 2, 5, 15]),
    STATES[id % STATES.length],
    pick(['web', 'shop', 'phone']),
    pick([null, 'gift', 'rush']),
    created,
    modified,
  ];
  const customer = (id, month) => [
    id,
    `${pick(['Ada', 'bo', 'Cy ', 'Dee'])}${id}`,
    COUNTRIES[id % COUNTRIES.length],
    TIERS[id % TIERS.length],
    `c${id}@example.com`,
    time(month),
  ];
  const create = (table, like = table) =>
    `create table raw.${table} (${Object.entries(SOURCE_COLUMNS[like]).map((column) => column.join(' '))});`;
  const orders = (from, to, month) => range(from, to).map((id) => order(id, time(month)));
  const first = [
    'create schema raw;',
    create('orders'),
    create('orders_v2', 'orders'),
    create('customers'),
    insert('orders', [...orders(1, 12, 1), ...orders(13, 24, 2)]),
    insert('orders_v2', orders(5, 20, 2)),
    insert(
      'customers',
      range(1, 8).map((id) => customer(id, 1)),
    ),
  ];
  const next = [
    // New, late and backdated rows; then updates, with and without a new timestamp; then deletions.
    insert('orders', [...orders(25, 36, 3), order(37, time(1), time(3)), order(38, time(2)), order(39, time(1))]),
    `update raw.orders set amt = amt + 7, state = 'returned', modified_ts = '${time(3)}' where id in (2, 7, 14, 19);`,
    'update raw.orders set amt = amt + 1 where id in (3, 15);',
    'delete from raw.orders where id in (6, 18);',
    insert('customers', [customer(9, 3)]),
    `update raw.customers set plan = 'platinum', modified_ts = '${time(3)}' where id = 1;`,
    `update raw.customers set country = 'US', modified_ts = '${time(3)}' where id = 2;`,
    `update raw.customers set full_name = 'Eve', modified_ts = '${time(3)}' where id = 3;`,
    `update raw.customers set plan = 'basic' where id = 4;`,
    'delete from raw.customers where id = 5;',
  ];
  return { first: first.join('\n'), next: next.join('\n') };
}
