import type { Files } from './repository.js';

/** A small dbt project: raw.orders → orders → revenue. */
export const SHOP = {
  'dbt_project.yml': 'name: shop\n',
  'models/sources.yml': 'version: 2\nsources:\n  - name: raw\n    tables:\n      - name: orders\n',
  'models/orders.sql': "select id, amount\nfrom {{ source('raw', 'orders') }}\nwhere status = 'paid'\n",
  'models/revenue.sql': "select sum(amount) as total from {{ ref('orders') }}\n",
};

const editOrders = (columns: string) => ({
  'models/orders.sql': SHOP['models/orders.sql'].replace('id, amount', columns),
});

export const DROP_AMOUNT = editOrders('id');
export const DOUBLE_AMOUNT = editOrders('id, amount * 2 as amount');
export const ADD_TAX = editOrders('id, amount, tax');

export const under = (dir: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${dir}/${name}`, content]));
