import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { compileEstate, compileRevision, type Cache } from '../../src/dbt/index.js';
import { loadSnapshot, nearestSnapshot, saveSnapshot, sketchOf } from '../../src/dbt/cache/snapshot.js';
import { assetOf, compile, SETTINGS, treeOf, type Files } from './project.js';

/** Keeps text, as the store does. With `keeps`, it loses some entries. */
function textCache(keeps: (count: number) => boolean = () => true): Cache {
  const entries = new Map<string, string>();
  let count = 0;
  return {
    get: (key) => JSON.parse(entries.get(key) ?? 'null') ?? undefined,
    set: (key, value) => void (keeps(count++) && entries.set(key, JSON.stringify(value))),
  };
}

const macro = (name: string, body: string) => `{% macro ${name}() %}${body}{% endmacro %}`;

/** The texts that each file may have. The first makes a working project; `null` is no file. */
const VARIANTS: Record<string, (string | null)[]> = {
  'dbt_project.yml': [
    'name: shop\nvars: { n: 1 }',
    'name: shop\nvars: { n: 2 }',
    'name: shop',
    'name: shop\nvars: { n: 1 }\nmodels: { +schema: x, +post-hook: "{{ f() }}" }',
    'name: shop\nvars: { n: 1 }\nmodels: { shop: { a: { +materialized: ephemeral } } }',
    'name: shop\nvars: { n: 1 }\nmodels: { +materialized: table, +tags: 7, +group: g }\ndata_tests: { +severity: warn }',
    '\nname: shop\nvars: { n: 1 }\n\nmodels: { +materialized: table, +tags: 7 }\ndata_tests: { +enabled: 3 }',
    'name: shop\nvars: { n: 1 }\nsources: { +enabled: false }\non-run-end: "select {{ f() }}"',
  ],
  'packages.yml': [null, 'packages: [{ package: o/kit }]'],
  'seeds/s.csv': ['id,v\n1,2', 'id,v,w\n1,2,3', 'id\n1,2', null],
  'macros/f.sql': [
    macro('f', "{{ g() }} + {{ var('n') }}"),
    macro('f', '{{ return(7) }}'),
    `\n${macro('f', '{{ nope() }}')}`,
    '{% macro f() %}',
    null,
  ],
  'macros/g.sql': [
    macro('g', "{{ adapter.dispatch('g')() }}") + macro('default__g', '1'),
    macro('g', '{{ this.name | length }}'),
    null,
  ],
  'macros/more.sql': [
    null,
    macro('snowflake__g', '5'),
    macro('f', '{{ nope() }}'),
    '{% materialization table, default %}{{ g() }}{% endmaterialization %}',
    '{% materialization odd, default %}{% endmaterialization %}',
    '{% test unique(model, column_name) %}select {{ f() }}, nope from {{ model }}{% endtest %}',
    '{% test own(model) %}select k, {{ g() }} from {{ model }}{% endtest %}',
    '{% macro generate_alias_name(custom, node) %}{{ node.name }}_{{ node.tags | length }}{% endmacro %}',
    '{% macro ref(name) %}{{ return(builtins.ref(name).include(database=false)) }}{% endmacro %}',
  ],
  'models/a.sql': [
    "select *, {{ f() }} as k from {{ ref('s') }}",
    "\n{{ config(alias='z', tags='t') }}select id from {{ ref('s') }}",
    "select id from {{ source('raw', 't') }}",
    'select id from db.mart.c',
    "select * from {{ ref('c') }}",
    '{{ config(enabled=false) }}',
    "{{ config(enabled=target.name == 'dev') }}select {{ f() }} as id",
    "{{ config(materialized='odd', post_hook='insert into db.mart.c (k) select 1') }}select 1 as id",
    "{{ config(access='private', group='g') }}select 1 as id, 2 as k",
    '{% if',
    null,
  ],
  'models/b.sql': [
    "select {{ adapter.get_columns_in_relation(ref('a')) | map(attribute='name') | join(', ') }} from {{ ref('a') }}",
    "{{ config(materialized='incremental') }}select id from {{ ref('a') }} {% if is_incremental() %}where id > (select max(id) + {{ f() }} from {{ this }}){% endif %}",
    "select id {% for v in run_query('q') %}, {{ f() }}{% endfor %} from {{ ref('a') }}",
    "select * from {{ source('raw', 't') }}",
  ],
  'models/c.sql': [
    "select id, k from {{ ref('b') }}",
    "select '{% if execute %}{% for n in graph.nodes.values() %}{{ n.name }}{{ n.tags }}{{ n.columns }}{% endfor %}{% endif %}{{ model.description }}' as id",
    'select * from db.mart.a',
    'select {{ kit.x() }}, {{ f() }}',
  ],
  'models/p.yml': [
    'sources: [{ name: raw, tables: [{ name: t, columns: [{ name: id }] }] }]',
    'sources: [{ name: raw, schema: mart, tables: [{ name: t, identifier: a }] }]',
    'models: [{ name: c, description: d, config: { contract: { enforced: true } }, columns: [{ name: id, tests: [{ unique: { where: k > 1 } }] }] }]',
    'models: [',
    `sources: [{ name: raw, schema: "s{{ var('n', 0) }}", tables: [{ name: t, identifier: "t{{ var('n', 0) }}" }] }]`,
    'sources: [{ name: raw, tables: [{ name: u }, { name: t, columns: [{ name: id }, { name: k, tests: [unique] }] }] }]',
    `models: [{ name: a, description: "{{ doc('d') }}", tests: [own], columns: [{ name: id, data_type: int }] }]`,
    `models: [{ name: b, columns: [{ name: id, tests: [{ relationships: { to: "ref('a')", field: k } }] }] }]`,
    `models: [{ name: a, config: { alias: "x{{ var('n', 0) }}" } }]`,
  ],
  'models/q.yml': [
    null,
    'groups: [{ name: g, owner: { name: ann } }]',
    'groups: [{ name: g, owner: { name: bo } }]',
    `unit_tests: [{ name: u, model: b, given: [{ input: "ref('a')", format: sql, fixture: x }], expect: { rows: [] } }]`,
    `exposures: [{ name: e, type: dashboard, owner: { name: ann }, depends_on: ["ref('a')"] }]`,
  ],
  'models/d.md': [null, '{% docs d %}Words{% enddocs %}'],
  'models/more/a.sql': [null, 'select 2 as id'],
  'tests/fixtures/x.sql': [null, 'select 1 as id', 'select 1 as other'],
  'selectors.yml': [null, 'selectors: [{ name: s, definition: "tag:t+" }]'],
  'tests/t.sql': ["select k from {{ ref('a') }}", null],
};

function filesOf(choices: Record<string, number>): Files {
  const entries = Object.entries(VARIANTS).map(([path, texts]) => [path, texts[(choices[path] ?? 0) % texts.length]]);
  return Object.fromEntries(entries.filter(([, text]) => text !== null));
}

const plain = (value: unknown) => JSON.parse(JSON.stringify(value));

/** A second project, which reads the first one's table as a source. */
const SIBLING: Record<string, string[]> = {
  'dbt_project.yml': ['name: hq'],
  'models/s.yml': ['sources: [{ name: shop, schema: mart, tables: [{ name: a }] }]'],
  'models/h.sql': ["select * from {{ source('shop', 'a') }}", "select k from {{ ref('shop', 'a') }}"],
};

const within = (dir: string, files: Files) => Object.entries(files).map(([path, text]) => [`${dir}/${path}`, text]);

test('a cached estate equals a cold one after any edits', async () => {
  const paths = Object.keys(VARIANTS);
  const edit = fc.tuple(fc.constantFrom(...paths, 'models/a.sql', 'models/p.yml', 'sibling'), fc.nat(27719));
  const property = fc.asyncProperty(fc.array(edit, { minLength: 8, maxLength: 14 }), fc.nat(4), async (edits, kind) => {
    const cache = [new Map(), textCache(), textCache((count) => count % 4 > 0), undefined, textCache()][kind];
    const hooks = { cache, lean: kind === 4 };
    const origin = { kind: 'default' };
    const guess = {
      ...SETTINGS,
      fields: {},
      assumed: ['dialect', 'name', 'database', 'schema'],
      origins: { dialect: origin, name: origin, database: origin, schema: origin },
    };
    const settings = edits.length % 2 === 0 ? SETTINGS : { ...SETTINGS, profiles: { shop: guess } };
    const choices: Record<string, number> = {};
    let [earlier, saved] = [undefined, 0];
    for (const [path, choice] of edits) {
      choices[path] = choice;
      const sibling = Object.entries(SIBLING).map(([file, texts]) => [
        file,
        texts[(choices.sibling ?? 0) % texts.length],
      ]);
      const tree = treeOf(
        Object.fromEntries([...within('shop', filesOf(choices)), ...within('hq', Object.fromEntries(sibling))]),
      );
      const compiled = await compileRevision(tree, settings, hooks, earlier);
      expect(plain(compiled.estate)).toEqual(plain(await compileEstate(tree, settings)));
      earlier = compiled;
      if (!cache || choice % 2 === 0) continue;
      // As another process would find it.
      const sketch = { ...sketchOf(tree.files, ''), revision: compiled.revision };
      saveSnapshot(cache, sketch, compiled, String(saved++));
      const header = nearestSnapshot(cache, sketch);
      if (header) earlier = loadSnapshot(cache, header, true);
      if (earlier.revision === compiled.revision) expect(plain(earlier.estate)).toEqual(plain(compiled.estate));
    }
  });
  await fc.assert(property, { seed: 20, numRuns: Number(process.env.CALLISTO_PROPERTY_RUNS ?? 40) });
}, 600_000);

describe('compiling on from an earlier revision', () => {
  /** Those of each list that have the same references and config leave the outline as it is. */
  const TEMPLATES: Record<string, string[]> = {
    'models/a.sql': [
      ...['id, v as k', 'id, v + 1 as k', 'id', 'id, v::int as k', '*', 'nope', '(', "'{{ 1 / 0 }}'"].map(
        (columns) => `select ${columns} from {{ ref('s') }}`,
      ),
      "\nselect id, v as k from {{ ref('s') }}",
      "select c.* from {{ ref('s') }}, db.mart.c",
      "select id from {{ ref('s') }} {{ config(alias='z') }}",
      "select * from {{ ref('c') }}",
    ],
    'models/b.sql': [
      "select {% for c in adapter.get_columns_in_relation(ref('a')) %}null::{{ c.dtype }} as {{ c.name }}, {% endfor %} 1 as one",
      "select * from {{ ref('a') }}",
      "select a.id from {{ ref('a') }} a, db.mart.c, elsewhere",
    ],
    'models/c.sql': ['select * from db.mart.a', 'select * from db.mart.b', 'select 1 as id'],
    'tests/t.sql': ["select k from {{ ref('b') }}", "select id from {{ ref('b') }}"],
    'macros/f.sql': [macro('f', '1'), macro('f', '2')],
    'seeds/s.csv': ['id,v\n1,2', 'id,w\n1,2'],
  };
  const firsts = Object.fromEntries(Object.entries(TEMPLATES).map(([path, [first]]) => [path, first]));

  test('gives the cold estate after any edits', async () => {
    const edit = fc.tuple(fc.constantFrom('models/a.sql', 'models/a.sql', ...Object.keys(TEMPLATES)), fc.nat(839));
    const property = fc.asyncProperty(fc.array(edit, { minLength: 8, maxLength: 14 }), async (edits) => {
      const files = { ...filesOf({}), ...firsts };
      let earlier = await compileRevision(treeOf({ ...files }), SETTINGS);
      for (const [path, choice] of edits) {
        files[path] = TEMPLATES[path][choice % TEMPLATES[path].length];
        earlier = await compileRevision(treeOf({ ...files }), SETTINGS, {}, earlier);
        expect(plain(earlier.estate)).toEqual(plain(await compileEstate(treeOf(files), SETTINGS)));
      }
    });
    await fc.assert(property, { seed: 21, numRuns: Number(process.env.CALLISTO_PROPERTY_RUNS ?? 30) });
  }, 120_000);

  test('reads only the edited model, unless its columns or the settings change', async () => {
    const files = { ...filesOf({}), ...firsts };
    const earlier = await compileRevision(treeOf(files), SETTINGS);
    const modelsRead = async (columns: string, settings = SETTINGS) => {
      const reads: string[] = [];
      const tree = treeOf({ ...files, 'models/a.sql': `select ${columns} from {{ ref('s') }}` }, reads);
      await compileRevision(tree, settings, {}, earlier);
      return reads.filter((path) => path.endsWith('.sql') && path.startsWith('models/')).sort();
    };
    const all = ['models/a.sql', 'models/b.sql', 'models/c.sql'];
    expect(await modelsRead('id, v * 2 as k')).toEqual(['models/a.sql']);
    expect(await modelsRead('id')).toEqual(all);
    expect(await modelsRead('id, v as k', { ...SETTINGS, vars: { n: 3 } })).toEqual(all);
  });
});

describe('with a warm cache', () => {
  async function afterEdit(changes: Files) {
    const [cache, reads, work] = [textCache(), [] as string[], new Set<string>()];
    const { results } = await compileRevision(treeOf(filesOf({})), SETTINGS, { cache });
    const hooks = { cache, onWork: (file) => work.add(file) };
    await compileRevision(treeOf({ ...filesOf({}), ...changes }, reads), SETTINGS, hooks, { results });
    return { reads: reads.sort(), work: [...work].sort() };
  }

  test('nothing is read when nothing changed', async () => {
    expect(await afterEdit({})).toEqual({ reads: [], work: [] });
  });

  test('an edit that keeps the columns redoes one model', async () => {
    const edited = { 'models/a.sql': `${VARIANTS['models/a.sql'][0]} where id > 0` };
    expect(await afterEdit(edited)).toEqual({ reads: ['models/a.sql'], work: ['models/a.sql'] });
  });

  test('a macro edit redoes its users', async () => {
    const files = ['macros/f.sql', 'models/a.sql'];
    expect(await afterEdit({ 'macros/f.sql': macro('f', '2') })).toEqual({ reads: files, work: files });
  });
});

describe('codeDigest', () => {
  const PROJECT = 'name: shop\nvars: { used: 1, hidden: 1, unused: 1 }';
  const BASE: Files = {
    'dbt_project.yml': PROJECT,
    'macros/ran.sql': macro('ran', "{{ var('used') }}{{ env_var('E', '') }}"),
    'macros/skipped.sql': macro('skipped', "{{ var('hidden') }}"),
    'models/whole.sql': 'select {{ ran() }} as x {% if false %}{{ skipped() }}{% endif %}',
    'models/part.sql': "select {{ ran() }} as x {% for row in run_query('q') %}{{ skipped() }}{% endfor %}",
  };
  const digests = async (files: Files, env = {}) => {
    const estate = await compile(files, { env });
    return ['whole', 'part'].map((name) => assetOf(estate, name).codeDigest);
  };
  const changes = async (files: Files, env = {}) => {
    const before = await digests(BASE);
    return (await digests(files, env)).map((digest, index) => digest !== before[index]);
  };

  test.each([
    ['a macro that ran', { 'macros/ran.sql': macro('ran', '2') }, [true, true]],
    ['a var that was read', { 'dbt_project.yml': PROJECT.replace('{ used: 1', '{ used: 2') }, [true, true]],
    ['config', { 'dbt_project.yml': `${PROJECT}\nmodels: { +materialized: table }` }, [true, true]],
    ['its file', { 'models/whole.sql': 'select 2 as x' }, [true, false]],
    ['a macro that could run', { 'macros/skipped.sql': macro('skipped', '2') }, [false, true]],
    ['a var that could be read', { 'dbt_project.yml': PROJECT.replace('hidden: 1', 'hidden: 2') }, [false, true]],
    [
      'an unused var and macro',
      { 'dbt_project.yml': `\n${PROJECT.replace('unused: 1', 'unused: 2')}`, 'macros/new.sql': macro('other', '') },
      [false, false],
    ],
    [
      'descriptions and tags',
      { 'models/p.yml': 'models: [{ name: whole, description: d }, { name: part, config: { tags: [t] } }]' },
      [false, false],
    ],
  ])('%s', async (_, edits, expected) => {
    expect(await changes({ ...BASE, ...edits })).toEqual(expected);
  });

  test('the environment counts, and moving files does not', async () => {
    expect(await changes(BASE, { E: '0' })).toEqual([true, true]);
    const moved = Object.entries(BASE).map(([path, text]) => [path.replace('/', '/deep/'), text]);
    expect(await changes(Object.fromEntries(moved))).toEqual([false, false]);
  });
});
