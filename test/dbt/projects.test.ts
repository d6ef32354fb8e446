import { describe, expect, test } from '@jest/globals';
import { declaredPackages, findProjects, isRelevantFile } from '../../src/dbt/index.js';
import { assetOf, codesOf, compile, edgesOf, model, print, sqlOf, treeOf } from './project.js';

const ONE = 'select 1 as id';

describe('finding projects', () => {
  const tree = treeOf(
    Object.fromEntries(
      ['a', 'a/integration_tests', 'a/dbt_packages/p', 'x/b', 'x/dbt_packages/q'].map((dir) => [
        `${dir}/dbt_project.yml`,
        '',
      ]),
    ),
  );

  test('the outermost, without installed packages; a folder that is a project is just that', () => {
    expect(findProjects(tree, ['.'])).toEqual(['a', 'x/b']);
    expect(findProjects(tree, ['a/integration_tests/', 'nowhere'])).toEqual(['a/integration_tests']);
  });

  test('relevant files', () => {
    const relevant = ['a.SQL', 'a.yaml', 'x/.dbtignore', 'a.csv', 'a.py', 'a.md', 'a.md.j2'];
    expect([...relevant, 'a.png', 'a.mdx'].filter(isRelevantFile)).toEqual(relevant);
  });
});

describe('packages', () => {
  test('declarations and the lockfile', async () => {
    const declared = await declaredPackages(
      treeOf({
        'p/dbt_project.yml': 'name: p\npackages-install-path: deps',
        'p/packages.yml':
          'packages:\n  - { package: o/a, version: [">=1.0.0", "<2.0.0"] }\n  - { git: "https://h/b.git", revision: v1 }\n  - local: ../c\n  - nonsense',
        'p/package-lock.yml': 'packages: [{ package: o/a, version: 1.2.0, name: a }]',
      }),
      'p',
    );
    expect(declared).toMatchObject({
      installPath: 'p/deps',
      packages: [
        { kind: 'hub', source: 'o/a', versions: ['>=1.0.0', '<2.0.0'], location: { line: 2 } },
        { kind: 'git', source: 'https://h/b.git', revision: 'v1' },
        { kind: 'local', source: '../c' },
      ],
      locked: [{ kind: 'hub', name: 'a', versions: ['1.2.0'] }],
      problems: [{ code: 'invalid-package' }],
    });
  });

  test('a local package is read where it lies, not from its installed copy', async () => {
    const lib = (dir: string, text: string) => ({
      [`${dir}/dbt_project.yml`]: 'name: lib',
      [`${dir}/macros/f.sql`]: `{% macro f() %}${text}{% endmacro %}`,
    });
    const files = {
      'packages.yml': 'packages: [{ local: lib }]',
      ...lib('lib', 'new'),
      ...lib('dbt_packages/lib', 'old'),
    };
    expect(await print('{{ lib.f() }}', files)).toBe('new');
  });

  test('a missing package costs only the models that use it, and is named', async () => {
    const estate = await compile(
      {
        'packages.yml': 'packages: [{ package: dbt-labs/dbt_utils }, { git: "https://token@host/o/billing.git" }]',
        'models/a.sql': 'select {{ dbt_utils.star() }}',
        'models/b.sql': ONE,
        'models/c.sql': "select id from {{ ref('invoices') }}",
      },
      { unavailablePackages: { 'dbt-labs/dbt_utils': 'downloads are off' } },
    );
    expect(estate.problems.map(({ message }) => message)).toEqual([
      'The package dbt-labs/dbt_utils is not installed: downloads are off.',
      'The package https://host/o/billing.git is not installed.',
    ]);
    expect(['a', 'b', 'c'].map((name) => codesOf(assetOf(estate, name)))).toEqual([
      ['gap missing-package'],
      [],
      ['gap missing-package'],
    ]);
    expect(assetOf(estate, 'a').problems[0].message).toBe(
      'It uses dbt_utils, and the package dbt-labs/dbt_utils is not installed.',
    );
  });

  test('a git package may be installed under another name', async () => {
    const estate = await compile({
      'packages.yml': 'packages: [{ git: "https://h/reliability.git" }]',
      'dbt_packages/elementary/dbt_project.yml': 'name: elementary',
    });
    expect(estate.problems).toEqual([]);
  });
});

describe('monorepos', () => {
  const core = {
    'core/dbt_project.yml': 'name: core',
    'core/models/orders.sql': "{{ config(access='public') }}select 1 as id, 2 as amount",
    'core/models/inner_.sql': ONE,
    'bi/dbt_project.yml': 'name: bi\nmodels: { +schema: bi }',
    'bi/dependencies.yml': 'projects: [{ name: core }, { name: far }]',
  };

  test('ref crosses projects to public models', async () => {
    const estate = await compile({
      ...core,
      'bi/models/a.sql': "select * from {{ ref('core', 'orders') }}",
      'bi/models/b.sql': "select * from {{ ref('core', 'inner_') }}",
      'bi/models/c.sql': "select * from {{ ref('far', 'x') }}",
    });
    expect(estate.projects).toMatchObject([
      { name: 'bi', dir: 'bi' },
      { name: 'core', dir: 'core' },
    ]);
    expect(assetOf(estate, 'a')).toMatchObject({
      project: 'bi',
      parents: ['model.core.orders'],
      shape: ['ID', 'AMOUNT'],
    });
    expect(['b', 'c'].map((name) => codesOf(assetOf(estate, name)))).toEqual([
      ['fault ref-access'],
      ['gap missing-project'],
    ]);
  });

  test("a source that is another project's model carries its columns; a literal name means the model", async () => {
    const estate = await compile({
      ...core,
      'bi/models/s.yml': 'sources: [{ name: up, schema: mart, tables: [{ name: orders }] }]',
      'bi/models/a.sql': "select amount, gone from {{ source('up', 'orders') }}",
      'bi/models/b.sql': 'select id from db.mart.orders',
    });
    const source = assetOf(estate, 'up.orders');
    expect([sqlOf(source), source.namedTables]).toEqual(['select * from db.mart.orders', ['model.core.orders']]);
    expect(edgesOf(assetOf(estate, 'a').columns[0].sources)).toEqual(['source.bi.up.orders:amount']);
    expect(codesOf(assetOf(estate, 'a'))).toEqual(['fault missing-column']);
    expect(assetOf(estate, 'b').namedTables).toEqual(['model.core.orders']);
  });

  test("one package's model, built twice, is two assets", async () => {
    const installed = (dir: string) => ({
      [`${dir}/dbt_packages/kit/dbt_project.yml`]: 'name: kit',
      [`${dir}/dbt_packages/kit/models/k.sql`]: ONE,
    });
    const estate = await compile({
      ...core,
      ...installed('core'),
      ...installed('bi'),
      'core/models/a.sql': "select * from {{ ref('k') }}",
    });
    expect(assetOf(estate, 'model.kit.k').relation).toBe('db.mart_bi.k');
    expect(assetOf(estate, 'a').parents).toEqual(['model.kit.k@core']);
  });
});

describe('files as people save them', () => {
  const clean = {
    'dbt_project.yml': 'name: shop\nvars:\n  n: 1\n',
    'macros/f.sql': '{% macro f() %}\nid\n{% endmacro %}\n',
    'seeds/s.csv': 'id,note\n1,"a\nb"\n',
    'models/m.sql': "select\n{{ f() }}\nfrom {{ ref('s') }}\nwhere id = {{ var('n') }}\n",
    'models/p.yml': 'models:\n  - name: m\n    columns:\n      - name: id\n        tests: [unique]\n',
  };
  const withoutDigests = (estate: unknown) =>
    JSON.stringify(estate, (key, value) => (key === 'codeDigest' ? undefined : value));

  test('CRLF changes nothing', async () => {
    const saved = Object.fromEntries(
      Object.entries(clean).map(([path, text]) => [path, text.replaceAll('\n', '\r\n')]),
    );
    expect(withoutDigests(await compile(saved))).toBe(withoutDigests(await compile(clean)));
  });

  test('upper case, non-ASCII names, .yaml, anchors and under-indented text', async () => {
    const estate = await compile({
      'models/día/Größe.SQL': 'SELECT 1 AS "größe"',
      'models/m.sql': "SELECT * FROM {{ ref('Größe') }}",
      'models/p.yaml':
        'x: &shared { schema: s }\nmodels:\n  - name: m\n    description: "one\ntwo"\n    config: { <<: *shared, alias: n }',
    });
    expect(assetOf(estate, 'm')).toMatchObject({
      relation: 'db.mart_s.n',
      parents: ['model.shop.Größe'],
      shape: ['größe'],
    });
    expect(estate.problems).toEqual([]);
  });

  test('empty files, ignored files and hidden files', async () => {
    const estate = await compile({
      'packages.yml': '',
      'macros/e.sql': '',
      'models/e.yml': '# nothing\n',
      'models/n.yml': 'version: 2\nmodels: []\n',
      'models/e.sql': '',
      'models/.#e.sql': ONE,
      'models/draft/d.sql': ONE,
      '.dbtignore': 'draft/\n',
    });
    expect([estate.problems, estate.assets.map(({ name, status }) => [name, status])]).toEqual([[], [['e', 'failed']]]);
  });

  test('seed delimiters and folders of their own', async () => {
    const files = {
      'dbt_project.yml': 'name: shop\nseed-paths: [./data/]\nseeds: { +delimiter: ";" }',
      'data/s.csv': 'a;b\n1,5;2\n',
    };
    expect((await model("select * from {{ ref('s') }}", files)).shape).toEqual(['A', 'B']);
  });
});
