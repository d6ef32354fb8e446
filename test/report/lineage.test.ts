import { expect, test } from '@jest/globals';
import { renderLineage } from '../../src/report/index.js';
import { problem } from './impacts.js';

const edge = (column: string) => ({ asset: 'source.shop.raw.orders', column, evidence: 'parsed' });
const orders = {
  ...{ id: 'model.shop.orders', name: 'orders', kind: 'model', relation: 'db.core.orders', status: 'partial' },
  location: { file: 'models/orders.sql', line: 1 },
  ...{ parents: ['source.shop.raw.orders'], namedTables: [], openParents: ['source.shop.raw.orders'] },
  shape: ['ID', 'TOTAL', { known: [], absent: [] }],
  columns: [
    { name: 'id', sources: [edge('id')] },
    { name: 'total', sources: [edge('net'), edge('tax\u001b[2J')] },
  ],
  rowSources: [edge('status')],
  problems: [problem('gap', 'It asks the warehouse for data.', { fix: 'List the values.' })],
};

test('shows sources by column, and what is not known', () => {
  const estate = { assets: [{ id: 'source.shop.raw.orders', name: 'raw.orders' }, orders], problems: [] };
  expect(renderLineage(estate, [orders], { colour: false }).split('\n')).toEqual([
    'orders  model · db.core.orders · models/orders.sql:1 · partly analysed',
    '  Reads raw.orders',
    '    id    ← raw.orders.id',
    '    total ← raw.orders.net, raw.orders.tax\\u{1b}[2J',
    '    … and maybe columns that cannot be listed, from raw.orders',
    '  Rows depend on raw.orders.status',
    '  unknown models/enriched.sql:7: It asks the warehouse for data.',
    '    Fix: List the values.',
    '',
  ]);
});
