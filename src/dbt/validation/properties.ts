/** What dbt demands of each section of a property file. */
import { words } from '../../sql/index.js';
import { dataOf, entriesOf, isData, listOf, recordsOf, textOf, textsOf, type Data } from '../project/data.js';
import { versionProperties } from '../project/properties.js';
import { ACCESS, PERIOD } from './config.js';
import {
  anything,
  check,
  chosen,
  either,
  exactly,
  firstRepeated,
  flag,
  integer,
  isTemplate,
  list,
  mapping,
  matching,
  number,
  oneOf,
  optional,
  record,
  text,
  textOrTexts,
  texts,
  type Rule,
  type YamlSchema,
} from './schema.js';
import { GRANULARITY, METRIC, SAVED_QUERY, SEMANTIC_MODEL } from './semantic-properties.js';

const maybeText = optional(text);
const maybeFlag = optional(flag);
const version = either(text, number);
const isFilled = (value: unknown) => listOf(value).length > 0;
const date = optional(matching(/^\d{4}-?\d\d?-?\d\d?/, 'a date, such as 2030-01-31'));

const REFERENCE = matching(/^\s*(ref|source)\s*\([^]*\)\s*$/, "a call such as ref('orders')");

function testFault(test: Data): ReturnType<Rule> {
  const entries = entriesOf(test);
  const indent = "Indent its arguments further than the test's name.";
  if (!('test_name' in test) && entries.length !== 1)
    return [`has several names: ${entries.map(([key]) => key).join(', ')}`, indent];
  const [name, body] = 'test_name' in test ? [test.test_name, test] : (entries[0] ?? []);
  if (typeof name !== 'string' || !/^[a-z_]/i.test(name))
    return ['has no valid name', "Start it with the test's name."];
  if (!isData(body)) return [`gives ${name} no mapping of arguments`, `Remove the colon after ${name}. ${indent}`];
  if ('model' in body || 'model' in dataOf(body.arguments))
    return [`gives ${name} an argument named model`, 'Remove it: dbt passes the model itself.'];
  if ('config' in body && !isData(body.config)) return [`gives ${name} a config that is no mapping`, 'Make it one.'];
  if (typeof (body.name ?? '') !== 'string' || ('description' in body && typeof body.description !== 'string'))
    return [`gives ${name} a name or description that is not text`, 'Put it in quotes.'];
  const twice = entriesOf(body.config).find(([key]) => TEST_SETTINGS.has(key) && body[key]);
  return twice && [`sets ${twice[0]} of ${name} both inside and outside config`, 'Keep the one inside config.'];
}

/** Settings that may stand among a test's arguments. */
export const TEST_SETTINGS = new Set(
  words(`severity tags enabled where limit warn_if error_if fail_calc store_failures store_failures_as meta database
    schema alias`),
);

const tests = list(either(matching(/^[a-z_]/i, "a test's name"), record({}, { rules: [testFault] })));
const TESTS = { tests, data_tests: tests };

const BOTH_LISTS = ['has both tests and data_tests', 'Move them all under data_tests.'] as const;
const oneTestList: Rule = (data) => isFilled(data.tests) && 'data_tests' in data && BOTH_LISTS;
/** A source may leave one of the two empty. */
const oneFilledTestList: Rule = (data) => isFilled(data.tests) && isFilled(data.data_tests) && BOTH_LISTS;

const constraint = record(
  {
    type: oneOf('check not_null unique primary_key foreign_key custom'),
    columns: { expected: 'a list', fits: (value) => value !== null && !number.fits(value) },
  },
  {
    required: 'type',
    rules: [
      ({ type, to }) =>
        type === 'foreign_key' &&
        Boolean(to) &&
        check(REFERENCE, to).length > 0 && ['has a `to` that names no table', `Make it ${REFERENCE.expected}.`],
    ],
  },
);

const DESCRIBED = {
  name: text,
  description: text,
  meta: mapping,
  data_type: maybeText,
  constraints: list(mapping),
  docs: exactly({ show: flag, node_color: maybeText }),
  config: mapping,
};

const columnWith = (rule: Rule) =>
  record(
    {
      ...DESCRIBED,
      ...TESTS,
      constraints: list(constraint),
      quote: maybeFlag,
      tags: texts,
      config: record({ tags: textOrTexts }),
      granularity: optional(GRANULARITY),
    },
    { required: 'name', rules: [rule] },
  );
const column = columnWith(oneTestList);

const setOnce: Rule = (data) => {
  const key = words('meta docs group contract access').find((each) => each in data && each in dataOf(data.config));
  return key !== undefined && [`sets ${key} both inside and outside config`, 'Keep the one inside config.'];
};

const NODE = { ...DESCRIBED, ...TESTS, columns: list(column), quote_columns: maybeFlag, access: maybeText };
const NODE_RULES = [oneTestList, setOnce];

const isColumnFilter = (data: Data) => 'include' in data || ('exclude' in data && !('name' in data));
const columnFilter = exactly(
  { include: either(oneOf('all *'), texts), exclude: texts },
  'include',
  ({ include, exclude }) =>
    Array.isArray(include) && isFilled(exclude) && ['has exclude beside a list in include', 'Set include to all.'],
);

const modelVersion = exactly(
  {
    v: version,
    defined_in: maybeText,
    description: text,
    access: optional(ACCESS),
    config: mapping,
    constraints: list(constraint),
    docs: DESCRIBED.docs,
    tests: optional(tests),
    data_tests: optional(tests),
    columns: list(chosen((data) => (isColumnFilter(data) ? columnFilter : column))),
    deprecation_date: date,
  },
  'v',
  oneTestList,
  ({ columns }) => recordsOf(columns).filter(isColumnFilter).length > 1 && ['has include twice', 'Merge the two.'],
);

const soundVersions: Rule = ({ versions, latest_version: latest }) => {
  const listed = recordsOf(versions).map(({ v }) => v);
  if ([latest, ...listed].some(isTemplate)) return undefined;
  const repeated = firstRepeated(textsOf(listed));
  if (repeated !== undefined) return [`lists version ${repeated} twice`, 'Remove one of them.'];
  const isListed = textsOf(listed).some((v) => v === textOf(latest) || Number(v) === Number(textOf(latest)));
  const fix = 'Add that version, or name one that is listed.';
  return Boolean(latest) && !isListed && [`has latest_version ${textOf(latest)}, which is not among its versions`, fix];
};

const timeSpine = exactly(
  {
    standard_granularity_column: text,
    custom_granularities: list(exactly({ name: text, column_name: maybeText }, 'name')),
  },
  'standard_granularity_column',
);

const spineColumns: Rule = (model) => {
  const spine = model.time_spine;
  if (!isData(spine) || JSON.stringify([spine, model.columns]).includes('"{{')) return undefined;
  const latest = recordsOf(model.versions).find(({ v }) => textOf(v) === textOf(model.latest_version));
  const columns = recordsOf((latest ? versionProperties(model, latest) : model).columns);
  const find = (name: unknown) => columns.find((each) => each.name === name);
  const custom = recordsOf(spine.custom_granularities).map((each) => each.column_name ?? each.name);
  const absent = [spine.standard_granularity_column, ...custom].find((name) => !find(name));
  if (absent) return [`has a time spine on ${textOf(absent)}, which is not among its columns`, 'List that column.'];
  const hasGrain = Boolean(find(spine.standard_granularity_column)?.granularity);
  return !hasGrain && ['has a time spine whose column has no granularity', 'Set granularity on that column.'];
};

const onePrimaryKey: Rule = ({ columns, constraints }) => {
  const isKeyed = (list: unknown) => recordsOf(list).some(({ type }) => type === 'primary_key');
  const keys = recordsOf(columns).filter((each) => isKeyed(each.constraints)).length + Number(isKeyed(constraints));
  return keys > 1 && ['has several primary keys', 'Declare one, on the model, with all its columns.'];
};

const model = record(
  {
    ...NODE,
    constraints: list(constraint),
    latest_version: optional(version),
    versions: list(modelVersion),
    deprecation_date: date,
    time_spine: optional(timeSpine),
  },
  { rules: [...NODE_RULES, soundVersions, spineColumns, onePrimaryKey] },
);

const age = optional(exactly({ count: optional(integer), period: optional(PERIOD) }));
const quoting = exactly(Object.fromEntries(words('database schema identifier column').map((key) => [key, maybeFlag])));

const LOADED = {
  freshness: optional(exactly({ warn_after: age, error_after: age, filter: maybeText })),
  loaded_at_field: optional(matching(/[^]/, 'a column')),
  loaded_at_query: maybeText,
  // Adapters have their own words for the parts of a name.
  quoting: chosen((data) => (['project', 'dataset', 'catalog'].some((key) => key in data) ? anything : quoting)),
  tags: texts,
};

const oneLoadTime: Rule = (data) => {
  const { loaded_at_field: field, loaded_at_query: query } = { ...data, ...dataOf(data.config) };
  return Boolean(field && query) && ['has both loaded_at_field and loaded_at_query', 'Remove one of them.'];
};

const table = record(
  {
    ...DESCRIBED,
    ...TESTS,
    ...LOADED,
    columns: list(columnWith(oneFilledTestList)),
    identifier: maybeText,
    external: optional(
      record({
        location: maybeText,
        file_format: maybeText,
        row_format: maybeText,
        tbl_properties: maybeText,
        partitions: optional(list(either(text, record({ name: text, data_type: text })))),
      }),
    ),
  },
  { rules: [oneFilledTestList, oneLoadTime] },
);

const source = exactly(
  {
    ...LOADED,
    ...Object.fromEntries(words('database schema project dataset catalog').map((key) => [key, maybeText])),
    name: text,
    description: text,
    meta: mapping,
    loader: text,
    config: mapping,
    tables: list(table),
  },
  undefined,
  oneLoadTime,
);

const reachable: Rule = ({ name, email }) =>
  (name ?? email ?? null) === null && ['has neither a name nor an email', 'Set one of them.'];
const owner = record({ name: maybeText, email: optional(either(text, texts)) }, { rules: [reachable] });

const exposure = exactly(
  {
    name: text,
    type: oneOf('dashboard notebook analysis ml application'),
    owner,
    description: text,
    label: maybeText,
    maturity: optional(oneOf('low medium high')),
    meta: mapping,
    tags: texts,
    url: maybeText,
    // dbt evaluates each as Jinja, in which a bare name is no error.
    depends_on: list(matching(/^\s*((ref|source|metric)\s*\([^]*\)|[\w.-]+|'[^']*')\s*,?\s*$/, REFERENCE.expected)),
    config: mapping,
  },
  'type owner',
);

const FIXTURE = { rows: optional(either(text, list(mapping))), format: oneOf('dict csv sql'), fixture: maybeText };

const rowsFitFormat: Rule = ({ format = 'dict', rows = null, fixture = null, input }) => {
  if (isTemplate(format)) return undefined;
  if (format !== 'dict')
    return (
      typeof (fixture ?? rows) !== 'string' && [`has no ${textOf(format)} text`, 'Give it rows as text, or a fixture.']
    );
  const readsSeed = rows === null && fixture === null && input !== undefined;
  return !readsSeed && !Array.isArray(rows) && ['has no list of rows', 'List the rows, or set format to csv or sql.'];
};

const unitTest = exactly(
  {
    name: text,
    model: text,
    given: list(exactly({ input: text, ...FIXTURE }, 'input', rowsFitFormat)),
    expect: exactly(FIXTURE, undefined, rowsFitFormat),
    description: text,
    overrides: optional(exactly({ macros: mapping, vars: mapping, env_vars: mapping })),
    config: mapping,
    versions: optional(
      exactly(
        { include: optional(list(version)), exclude: optional(list(version)) },
        undefined,
        ({ include, exclude }) => isFilled(include) && isFilled(exclude) && ['has include and exclude', 'Keep one.'],
      ),
    ),
  },
  'model given expect',
);

/** The shape of one item of each section. dbt only warns of a mistake under `data_tests`. */
export const SECTIONS: Readonly<Record<string, YamlSchema>> = {
  models: model,
  seeds: record(NODE, { rules: NODE_RULES }),
  snapshots: record({ ...NODE, relation: REFERENCE }, { rules: NODE_RULES }),
  sources: chosen((data) => ('overrides' in data ? mapping : source)),
  analyses: record({ ...DESCRIBED, columns: list(record(DESCRIBED, { required: 'name' })) }, { rules: [setOnce] }),
  macros: record({
    ...DESCRIBED,
    arguments: list(exactly({ name: text, type: maybeText, description: text }, 'name')),
  }),
  exposures: exposure,
  groups: exactly({ name: text, owner, description: maybeText, config: mapping }, 'owner'),
  unit_tests: unitTest,
  semantic_models: SEMANTIC_MODEL,
  metrics: METRIC,
  saved_queries: SAVED_QUERY,
};
