import { expect, test } from '@jest/globals';
import { callistoJson } from '../support/commands.js';
import { repository, write } from '../support/repository.js';

const FILES = {
  'dbt_project.yml': 'name: shop\nvars:\n  rate: 2\n',
  'packages.yml': 'packages:\n  - local: lib\n',
  'lib/dbt_project.yml': 'name: lib\n',
  'lib/macros/taxed.sql': "{% macro taxed(c) %}\n{{ c }} * {{ var('rate') }}\n{% endmacro %}\n",
  'models/orders.sql': "select {{ lib.taxed('amount') }} as total, 'é\nb' as note\nfrom {{ ref('raw') }}\n",
  'models/orders.yml': 'models:\n  - name: orders\n    config:\n      alias: sales\n',
  'seeds/raw.csv': 'amount,name\n1,"b\nc"\n',
};

test('saving every file with CRLF and a byte-order mark changes nothing', async () => {
  const saved = Object.entries(FILES).map(([name, text]) => [name, `\uFEFF${text.replaceAll('\n', '\r\n')}`]);
  const project = write(repository(FILES), Object.fromEntries(saved));
  expect(await callistoJson(project, ['impact', '--base', 'main'])).toMatchObject({ verdict: 'no-change', models: [] });
});
