/** Edits to config, properties, contracts, versions and tests. */
import { addModel, addTest, passed, ref } from '../generate.mjs';
import { anyModel, isPlain, namedColumns, need, oneOf, other, renameKey, replace } from './tools.mjs';

const configure =
  (...choices) =>
  (project, random) =>
    Object.assign(anyModel(project, random, isPlain).model.config, random.pick(choices));

export const config = {
  'switch table and view': (project, random) => {
    const { config } = anyModel(project, random, isPlain).model;
    config.materialized = config.materialized === 'table' ? 'view' : 'table';
  },
  'make a model ephemeral': configure({ materialized: 'ephemeral' }),
  'misspell a materialization': configure({ materialized: 'tabel' }),
  "change a folder's materialization": ({ settings }, random) => {
    const { marts } = settings.models.shop;
    marts['+materialized'] = other(random, ['view', 'table', 'incremental'], marts['+materialized']);
  },
  'set an alias or schema': configure({ alias: 'published' }, { schema: 'finance' }),
  "take another model's alias": ({ models }) => (models.revenue.config.alias = 'orders'),
  'disable a model': configure({ enabled: false }),
  'set tags, meta or docs': configure({ tags: ['daily'] }, { meta: { team: 'data' } }, { docs: { show: false } }),
  'set persist_docs': configure({ persist_docs: { relation: true, columns: true } }),
  "set another warehouse's config": configure({ cluster_by: ['tier'] }, { transient: true }, { dist: 'all' }),
  'give config a wrong type': configure({ enabled: 'no' }, { tags: 3 }, { meta: 'data' }, { access: 'secret' }),
  'add an index': ({ models: { orders } }, random) => {
    orders.config.indexes = [
      random.pick([{ columns: ['order_id'] }, { columns: ['order_key'] }, { columns: ['tier'], unique: true }]),
    ];
  },
  'set a SQL header': ({ models: { orders } }, random) => {
    orders.config.sql_header = random.pick(['set integer_division = true;', 'delete from raw.customers where id = 2;']);
  },
  'move config to another place': (project, random) => {
    const { model } = anyModel(project, random);
    model.configIn = other(random, ['file', 'properties', 'project'], model.configIn);
  },
  'configure a path that has no model': ({ settings }) => (settings.models.shop.legacy = { '+enabled': false }),
  'make a model private': (project, random) => {
    project.properties.groups = [{ name: 'finance', owner: { name: 'Finance' } }];
    Object.assign(anyModel(project, random).model.config, { access: 'private', group: 'finance' });
  },
  'name a missing group': configure({ group: 'finance' }),
  'change project metadata': ({ settings }, random) =>
    Object.assign(
      settings,
      random.pick([{ version: '1.1.0' }, { 'clean-targets': ['target'] }, { 'query-comment': 'nightly' }]),
    ),
  'spoil dbt_project.yml': ({ settings }, random) =>
    Object.assign(settings, random.pick([{ name: 'my shop' }, { model_paths: ['models'] }, { vars: ['a'] }])),
  'rename the project alone': ({ settings }) => (settings.name = 'store'),
  'narrow the model paths': ({ settings }) => (settings['model-paths'] = ['models/marts']),
  'ignore a file': (project, random) => (project.files['.dbtignore'] = `${anyModel(project, random).name}.sql\n`),
  'add a file that dbt does not read': ({ files }, random) => {
    files[random.pick(['README.md', 'scripts/load.sh', 'models/notes.txt'])] = 'Notes.\n';
  },
};

const table = ({ source }) => source.tables[0];

export const properties = {
  'describe a model or column': (project, random) => {
    const { model } = anyModel(project, random);
    if (random.chance(0.5)) model.properties.description = 'Checked every night.';
    else (model.columnProperties[oneOf(random, namedColumns(model))] ??= {}).description = 'As booked.';
  },
  'describe what does not exist': ({ models, files }, random) => {
    if (random.chance(0.5)) models.orders.columnProperties.margin = { description: 'Gone.' };
    else files['models/old.yml'] = 'version: 2\nmodels:\n  - name: old_orders\n    description: Gone.\n';
  },
  'describe a model twice': ({ models, files }) => {
    models.revenue.properties.description = 'By tier.';
    files['models/more.yml'] = 'version: 2\nmodels:\n  - name: revenue\n    description: Again.\n';
  },
  'edit a docs block': ({ files }) => replace(files, 'models/docs.md', 'each order', 'every order'),
  'lose a docs block': ({ files }) => replace(files, 'models/docs.md', 'docs orders', 'docs order_docs'),
  'rename the properties file': (project) => (project.propertiesFile = 'models/marts/_models.yml'),
  'leave invalid YAML': ({ files }, random) => {
    files['models/more.yml'] = random.pick([
      'version: 2\nmodels:\n  - name: a\n   description: b\n',
      'version: 2\nmodels:\n  orders: {}\n',
      'version: 2\nmodels:\n  - description: No name.\n',
    ]);
  },
  'add an unknown property': (project, random) => (anyModel(project, random).model.properties.owner_team = 'data'),
  'point a source at another table': (project) => (table(project).identifier = 'orders_v2'),
  'rename a source table alone': (project) => Object.assign(table(project), { name: 'sales', identifier: 'orders' }),
  'rename a source table and its reader': (project) => {
    properties['rename a source table alone'](project);
    replace(project.models.stg_orders, 'from', "'orders'", "'sales'");
  },
  'add source freshness': (project) => {
    table(project).config = { loaded_at_field: 'modified_ts', freshness: { warn_after: { count: 1, period: 'day' } } };
  },
  'disable a source': (project) => (table(project).config = { enabled: false }),
  'add an exposure': ({ properties }, random) => {
    const exposure = { name: 'board', type: 'dashboard', owner: { name: 'Finance' }, depends_on: ["ref('revenue')"] };
    properties.exposures = [{ ...exposure, ...random.pick([{}, { type: 'chart' }, { depends_on: ["ref('gone')"] }]) }];
  },
  'add an analysis': ({ files }, random) => {
    files['analyses/top.sql'] = `select tier from ${ref(random.pick(['revenue', 'gone']))}\n`;
  },
};

const contracted = ({ models }) => need(models.dim_customers);
const versioned = (project) => need(project.versioned);

export const contracts = {
  'add a column to the SQL alone': (project) => (contracted(project).columns.country_code = 'country_code'),
  'add a column to the contract alone': (project) => {
    contracted(project).columnProperties.country_code = { data_type: 'varchar' };
  },
  'add a column to both': (project) => {
    contracts['add a column to the SQL alone'](project);
    contracts['add a column to the contract alone'](project);
  },
  'change a declared type': (project, random) => {
    const type = random.pick(['int', 'int4', 'bigint', 'varchar', undefined]);
    contracted(project).columnProperties.customer_id.data_type = type;
  },
  'change a type in the SQL': (project) => replace(contracted(project).columns, 'customer_id', 'integer', 'bigint'),
  'add a constraint': (project, random) => {
    const [column, constraint] = random.pick([
      ['customer_id', { type: 'not_null' }],
      ['tier', { type: 'not_null' }],
      ['customer_id', { type: 'check', expression: 'account_id > 0' }],
      ['customer_id', { type: 'required' }],
    ]);
    contracted(project).columnProperties[column].constraints = [constraint];
  },
  'stop enforcing': (project) => (contracted(project).config.contract.enforced = false),
  'enforce an incomplete contract': ({ models }) => (models.revenue.config.contract = { enforced: true }),
  'change the latest version': (project, random) => (versioned(project).latest_version = random.pick([2, 2, 3])),
  'pin a version': (project, random) => {
    versioned(project);
    project.models.account_list.from = `{{ ref('accounts', v=${random.pick([1, 2, 3])}) }}`;
  },
  'add a version': (project, random) => {
    const { versions } = versioned(project);
    versions.push({ v: 3 });
    const model = { columns: passed('customer_id', 'tier'), from: ref('stg_customers'), configIn: 'file' };
    addModel(project, random, 'accounts_v3', model);
    if (random.chance(0.5)) delete project.versioned.latest_version;
  },
  'remove a version': (project, random) => {
    const [{ v }] = versioned(project).versions.splice(random.between(0, 1), 1);
    delete project.models[`accounts_v${v}`];
    project.versioned.latest_version = 3 - v;
  },
  'deprecate a version': (project) => (versioned(project).versions[0].deprecation_date = '2020-01-01'),
};

const unit = ({ properties }) => need(properties.unit_tests)[0];
const testOrders =
  (...choices) =>
  ({ models }, random) =>
    addTest(models.orders, ...random.pick(choices));
const relationship = (to, field) => ({ relationships: { arguments: { to: `ref('${to}')`, field } } });

export const tests = {
  'add a test': testOrders(
    ['amount', 'not_null'],
    ['customer_id', 'unique'],
    ['customer_id', relationship('stg_customers', 'customer_id')],
  ),
  'test a missing column': testOrders(
    ['margin', 'not_null'],
    ['customer_id', relationship('stg_customers', 'id')],
    ['amount', { not_null: { config: { where: 'margin > 0' } } }],
  ),
  'test against a missing model': testOrders(['customer_id', relationship('gone', 'id')]),
  'misuse a test': testOrders(
    ['amount', 'not_nul'],
    ['amount', { not_null: { arguments: { strict: true } } }],
    ['amount', { not_null: { config: { severity: 'fatal' } } }],
  ),
  'remove a test': ({ models }) => delete need(models.orders.columnProperties.order_id).data_tests,
  'configure a test': testOrders(
    ['net', { not_null: { config: { severity: 'warn' } } }],
    ['net', { not_null: { config: { where: 'amount > 0' } } }],
  ),
  'rename a tested column': ({ models: { orders } }) =>
    need(orders.columnProperties.size_band) && renameKey(orders, 'columns', 'size_band', 'band'),
  'change a generic test': ({ files }, random) =>
    replace(
      files,
      'tests/generic/at_least.sql',
      ...random.pick([
        ['} < {', '} + 1 <= {'],
        ['select *', 'select margin'],
        [', floor)', ', minimum)'],
      ]),
    ),
  'add a singular test': ({ files }, random) => {
    files['tests/sane.sql'] = `select * from ${ref('orders')} where ${random.pick(['amount', 'margin'])} < 0\n`;
  },
  'rename a column that a singular test reads': ({ files, models }) =>
    need(files['tests/no_huge_orders.sql']) && renameKey(models.revenue, 'columns', 'largest', 'biggest'),
  'unit test: change a fixture': (project) => (unit(project).given[0].rows[0].net = 5),
  'unit test: name a missing column': (project, random) => {
    random.pick([unit(project).given[0], unit(project).expect]).rows[0].margin = 1;
  },
  'unit test: leave out an input': (project, random) => {
    const test = unit(project);
    if (random.chance(0.5)) test.given = [];
    else project.models.revenue.where.push(`customer_id in (select customer_id from ${ref('stg_customers')})`);
  },
  'unit test: name a missing model': (project) => (unit(project).model = 'revenues'),
};
