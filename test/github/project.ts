/** `revenue` reads `orders.total`. */
export const PROJECT = {
  'README.md': 'The warehouse.\n',
  'dbt_project.yml': 'name: shop\nversion: "1.0.0"\nconfig-version: 2\n',
  'models/sources.yml': 'version: 2\nsources:\n  - name: raw\n    tables: [{ name: orders }]\n',
  'models/orders.sql': "select\n  id,\n  amount as total\nfrom {{ source('raw', 'orders') }}\n",
  'models/revenue.sql': "select\n  sum(total) as revenue\nfrom {{ ref('orders') }}\n",
};

const orders = (columns: string) => ({
  'models/orders.sql': PROJECT['models/orders.sql'].replace('amount as total', columns),
});

export const CHANGES_DATA = orders('amount - discount as total');
export const BREAKING = orders('amount as gross');
export const ADDITIVE = orders('amount as total, status');
export const UNDO = orders('amount as total');
