import path from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { callistoJson } from '../support/cli.js';
import { type Files, folder } from '../support/repository.js';

const outside = path.join(folder({ 'outside.sql': 'select 1 as leaked' }), 'outside.sql');
const nested = (depth: number) => `${'('.repeat(depth)}1${')'.repeat(depth)}`;
const aliases = Array.from({ length: 20 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);

const MODELS: [string, Files[string], string][] = [
  ['endless', "{% set s = 'x' * 1000000 %}{% for a in range(99999) %}{% do s.upper() %}{% endfor %}", 'steps'],
  ['huge_string', "{{ 'x' * 10**10 }}", 'grew past'],
  ['deep_jinja', `{{ ${nested(5000)} }}`, 'levels deep'],
  ['deep_sql', `select ${nested(5000)} as a`, 'levels deep'],
  ['huge_file', Buffer.alloc(33 * 2 ** 20, ' '), '32 MB'],
  ['link_out', { link: outside }, 'leaves the repository'],
  ['host_object', "{{ ''.constructor.constructor('return process')() }}", "no attribute 'constructor'"],
  ['includes', `{% include '${outside}' %}`, 'not supported'],
];

let estate: { assets: { id: string }[] };
beforeAll(() => {
  const project = folder({
    'dbt_project.yml': 'name: shop',
    'models/sound.sql': "select '{{ env_var('SECRET', 'unseen') }}' as a",
    'models/backtracks.sql': "select '{{ modules.re.match('(a+)+$', 'a' * 5000 ~ 'b') }}' as a",
    'models/bomb.yml': ['a0: &a0 [x]', ...aliases].join('\n'),
    ...Object.fromEntries(MODELS.map(([name, content]) => [`models/${name}.sql`, content])),
  });
  estate = callistoJson(project, ['lineage', '--sql'], { SECRET: 'leaked' });
});

const model = (name: string) => estate.assets.find(({ id }) => id === `model.shop.${name}`);

test.each(MODELS.map(([name, , reason]) => [name, reason]))('%s fails, saying "%s"', (name, reason) => {
  expect(model(name)).toMatchObject({ status: 'failed' });
  expect(JSON.stringify(model(name))).toContain(reason);
});

test('the rest go on, and nothing of the host shows', () => {
  expect(model('sound')).toMatchObject({ status: 'complete', sql: "select 'unseen' as a" });
  expect(model('backtracks')).toMatchObject({ status: 'complete', sql: "select 'None' as a" });
  expect(JSON.stringify(estate)).toContain('The aliases in this YAML file');
  expect(JSON.stringify(estate)).not.toContain('leaked');
});
