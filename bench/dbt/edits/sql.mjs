import { addModel, passed, ref } from '../generate.mjs';
import { queryOf } from '../render.mjs';
import { anyModel, namedColumns, need, oneOf, other, renameKey, replace, replaceAll } from './tools.mjs';

const addToOrders =
  (...formulas) =>
  ({ models }, random) => {
    models.orders.columns.extra = random.pick(formulas);
  };

export const logic = {
  'change a formula': ({ models }, random) => {
    const [model, column, sql] = random.pick([
      ['stg_orders', 'discount', 'coalesce(disc, 1)'],
      ['stg_orders', 'channel', 'upper(chan)'],
      ['stg_customers', 'customer_name', 'full_name'],
      ['stg_customers', 'tier', "coalesce(plan, 'basic')"],
      ['orders', 'net', 'o.amount + o.discount'],
    ]);
    models[model].columns[column] = sql;
  },
  'change a cast': ({ models }, random) =>
    replace(
      models.stg_orders.columns,
      'amount',
      'decimal(12, 2)',
      random.pick(['integer', 'decimal(18, 2)', 'double']),
    ),
  'move a threshold': ({ models }) => replace(models.orders.columns, 'size_band', '>= 100', '>= 70'),
  'change an aggregate': ({ models }, random) => {
    const [column, sql] = random.pick([
      ['order_count', 'count(status)'],
      ['order_count', 'count(distinct customer_id)'],
      ['total_net', 'avg(net)'],
      ['largest', 'min(amount)'],
    ]);
    models.revenue.columns[column] = sql;
  },
  'add a filter': ({ models }, random) =>
    models.stg_orders.where.push(random.pick(["state <> 'test'", 'disc is not null', 'amt > 50'])),
  'drop a filter': (project, random) => anyModel(project, random, ({ where }) => where.length > 0).model.where.pop(),
  'change a join type': ({ models }) =>
    replace(models.orders, 'from', /left|inner/, (type) => (type === 'left' ? 'inner' : 'left')),
  'change a join key': ({ models }) => replace(models.orders, 'from', 'o.customer_id =', 'o.order_id ='),
  'add distinct': (project, random) => (anyModel(project, random).model.distinct = true),
  'add a limit': ({ models }) => (models.orders.tail = 'order by o.order_id desc limit 10'),
  'group by another column': ({ models: { revenue } }) => {
    revenue.columns.size_band = 'size_band';
    revenue.group += ', size_band';
  },
  'change a window': ({ models: { latest_orders: model } }, random) =>
    random.chance(0.5)
      ? replace(model, 'tail', ' desc', '')
      : replace(model?.columns, 'running', 'by order_id', 'by order_id desc'),
  'union for union all': ({ models }) => replace(models.all_orders, 'tail', 'union all', 'union'),
  'read another parent': ({ models }) =>
    need(models.fct_orders) && replace(models.orders, 'from', 'stg_orders', 'fct_orders'),
  'leave a syntax error': (project, random) => {
    const { model } = anyModel(project, random);
    model.where.push(random.pick(['(1 = 1', "'open = 1", '1 = 1 and', '{% if true %} 1 = 1', '{{ 1 + }} = 1']));
  },
  'misspell a ref': (project, random) =>
    replace(anyModel(project, random, ({ from }) => from.includes('ref(')).model, 'from', "ref('", "ref('old_"),
  'make a cycle': ({ models }) => (models.stg_customers.before = `-- depends_on: ${ref('revenue')}\n`),
};

export const columns = {
  'add a column': addToOrders('o.amount * 2', 'c.country_code', 'row_number() over (order by o.order_id)'),
  'add a column in staging': ({ models }, random) => {
    if (random.chance(0.5)) models.stg_orders.columns.note = 'memo';
    else models.stg_customers.columns.contact = 'email';
  },
  'add a column in first place': (project, random) => {
    const { model } = anyModel(project, random, (_, name) => ['revenue', 'web_orders', 'orders'].includes(name));
    model.columns = { origin: "'shop'", ...model.columns };
  },
  'add an aggregate': ({ models }) => (models.revenue.columns.smallest = 'min(amount)'),
  'add a column that is not grouped': ({ models }) => (models.revenue.columns.status = 'status'),
  'add a column that the parent lacks': addToOrders('o.shipped_at', 'c.amount'),
  'add an ambiguous column': addToOrders('updated_at'),
  'add a column with a misspelt function': addToOrders('coalesse(o.amount, 0)', 'uper(o.status)'),
  'add a column of mismatched types': addToOrders('o.ordered_at * 2', 'upper(o.amount)'),
  'add a column that multiplies rows': addToOrders('unnest([1, 2])'),
  'add a column through a join': ({ models: { orders } }) => {
    orders.from += `\nleft join ${ref('stg_orders')} as sibling on sibling.customer_id = o.customer_id`;
    orders.columns.sibling_id = 'sibling.order_id';
  },
  'drop a column': (project, random) => {
    const { model } = anyModel(project, random, (each) => namedColumns(each).length > 1);
    delete model.columns[random.pick(namedColumns(model))];
  },
  'rename a column': (project, random) => {
    const { model } = anyModel(project, random);
    const name = oneOf(random, namedColumns(model));
    renameKey(model, 'columns', name, `${name}_new`);
  },
  'reorder columns': (project, random) => {
    const { model } = anyModel(project, random, (each) => namedColumns(each).length > 2);
    const [first, ...rest] = Object.entries(model.columns);
    model.columns = Object.fromEntries([first, ...rest.reverse()]);
  },
  'add a model': (project, random) =>
    addModel(project, random, 'big_orders', { columns: { '*': '*' }, from: ref('orders'), where: ['amount > 100'] }),
  'add a model that cannot build': (project, random) =>
    addModel(project, random, 'big_orders', { columns: passed('order_id', 'discount'), from: ref('orders') }),
  'delete a model': (project, random) => delete project.models[anyModel(project, random).name],
  'rename a model': (project, random) => {
    const { name } = anyModel(project, random);
    renameKey(project, 'models', name, `${name}_new`);
  },
};

export const refactors = {
  'add a comment': (project, random) => {
    anyModel(project, random).model.before = random.pick(['-- Tidy up.\n', '/* Tidy up. */\n', '{# Tidy up. #}\n']);
  },
  'comment out a ref in SQL': (project, random) => {
    anyModel(project, random).model.before = `-- Was: from ${ref('legacy_orders')}\n`;
  },
  'write keywords in capitals': ({ models }) =>
    replaceAll(models.orders, /\b(case|when|then|end|join|left|inner|on)\b/g, (word) => word.toUpperCase()),
  'wrap in a CTE or subquery': (project, random) => {
    const { model } = anyModel(project, random);
    model.wrap = other(random, [undefined, 'final', 'renamed', 'subquery'], model.wrap);
  },
  'import a parent as a CTE': (project, random) => {
    const { model } = anyModel(project, random, ({ wrap }) => !wrap);
    const [parent] = /\{\{.*?\}\}/.exec(model.from);
    model.before = `with parent as (\n  select * from ${parent}\n)\n\n`;
    model.from = model.from.replace(parent, 'parent');
  },
  'rename a table alias': ({ models }) => replaceAll(models.orders, /\bo\b/g, 'ord'),
  'reorder filters': (project, random) =>
    anyModel(project, random, ({ where }) => where.length > 1).model.where.reverse(),
  'flip a join condition': ({ models }) => replace(models.orders, 'from', /on (\S+) = (\S+)/, 'on $2 = $1'),
  'group by name or position': ({ models: { revenue } }, random) => {
    revenue.group = other(random, ['1', 'tier', 'all'], revenue.group);
  },
  'cast with ::': ({ models }) => (models.stg_orders.columns.amount = 'amt::decimal(12, 2)'),
  'expand a star': ({ models }) => {
    need(models.fct_orders?.columns['*']);
    models.fct_orders.columns = passed(...namedColumns(models.stg_orders));
  },
  'move a model to another folder': (project, random) => (anyModel(project, random).model.folder = 'core'),
};

export const twoPart = {
  'add a column and read it': ({ models }) => {
    models.stg_orders.columns.note = 'memo';
    models.orders.columns.note = 'o.note';
  },
  'add a column and filter on it': ({ models }) => {
    models.stg_orders.columns.note = 'memo';
    models.orders.where.push('o.note is null');
  },
  'rename a column everywhere': (project, random) => {
    const name = random.pick(['amount', 'status', 'tier', 'discount', 'net']);
    replaceAll(project, new RegExp(`\\b${name}\\b`, 'g'), `${name}_new`);
  },
  'rename a column and alias it back': ({ models }) => {
    renameKey(models.stg_orders, 'columns', 'discount', 'rebate');
    replaceAll(models.orders, /o\.discount/g, 'o.rebate');
  },
  'rename a model everywhere': (project, random) => {
    const { name } = anyModel(project, random, (_, each) => each !== 'orders');
    replaceAll(project, new RegExp(`\\b${name}\\b`, 'g'), `${name}_new`);
  },
  'drop a column and its readers': ({ models }) => {
    delete models.orders.columns.net;
    delete models.revenue.columns.total_net;
  },
  'split a model in two': (project, random) => {
    const { orders } = project.models;
    const { columns, from, where } = orders;
    const config = { materialized: random.pick(['ephemeral', 'view']) };
    addModel(project, random, 'int_orders', { columns, from, where, config });
    Object.assign(orders, { columns: passed(...namedColumns(orders)), from: ref('int_orders'), where: [] });
  },
  'inline a parent': ({ models }) =>
    replace(models.orders, 'from', ref('stg_customers'), `(\n${queryOf(models.stg_customers)}\n)`),
  'move a filter upstream': ({ models }) => {
    need(models.orders.where[0] === 'o.amount > 10');
    models.orders.where.shift();
    models.stg_orders.where.push('cast(amt as decimal(12, 2)) > 10');
  },
};
