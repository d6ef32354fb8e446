/** What dbt demands of dbt_project.yml. */
import { words } from '../../sql/index.js';
import { dataOf, entriesOf, flagOf, textOf } from '../project/data.js';
import type { DbtProject } from '../project/project.js';
import {
  anything,
  either,
  exactly,
  flag,
  list,
  mapping,
  matching,
  number,
  optional,
  record,
  text,
  textOrTexts,
  texts,
  type Rule,
  type YamlSchema,
} from './schema.js';

const RESERVED_NAMES = words(`_sql_results adapter api column config context database env env_var exceptions execute
  flags fromjson fromyaml graph invocation_id load_agate_table load_result log model modules post_hooks pre_hooks ref
  render return run_started_at schema source sql sql_now store_result store_raw_result target this tojson toyaml
  try_or_compiler_error var write`);

const FOLDERS = words('source model macro data seed test analysis docs asset function snapshot');
export const RESOURCES = words(`models seeds snapshots analyses sources tests data_tests unit_tests metrics
  semantic-models saved-queries exposures functions`);

const BOUND = '(>=|>|<=|<|=)?\\d+\\.\\d+\\.\\d+[\\w.+-]*';
const EXAMPLE = 'a full version with no space in it, such as ">=1.8.0"';
const dbtVersions = either(
  matching(new RegExp(`^${BOUND}(,${BOUND})*$`), EXAMPLE),
  list(matching(new RegExp(`^${BOUND}$`), EXAMPLE)),
);

const all = (keys: readonly string[], schema: YamlSchema) => Object.fromEntries(keys.map((key) => [key, schema]));

const oneTestSection: Rule = ({ tests, data_tests: dataTests }) =>
  entriesOf(tests).length > 0 &&
  entriesOf(dataTests).length > 0 && ['has both tests and data_tests', 'Move it all under data_tests.'];

const freeName: Rule = ({ name }) =>
  RESERVED_NAMES.includes(textOf(name) ?? '') && ['has a name that dbt reserves', 'Choose another name.'];

export const PROJECT_SETTINGS = exactly(
  {
    ...all([...FOLDERS.map((kind) => `${kind}-paths`), 'clean-targets'], optional(texts)),
    ...all(words('profile project-root target-path log-path packages-install-path'), optional(text)),
    ...all([...RESOURCES, 'flags'], mapping),
    ...all(['models', 'seeds', 'snapshots', 'vars'], optional(mapping)),
    ...all(['on-run-start', 'on-run-end'], optional(textOrTexts)),
    name: text,
    version: optional(either(number, matching(/^\d+\.\d+(\.\d+([-+][\w.+-]+)?)?$/, 'a version, such as "1.0.0"'))),
    'config-version': { expected: '2', fits: (value) => value === 2 },
    'require-dbt-version': optional(dbtVersions),
    'query-comment': optional(
      either(
        text,
        exactly({ comment: optional(text), append: optional(flag), 'job-label': optional(flag), job_label: anything }),
      ),
    ),
    'restrict-access': flag,
    'dbt-cloud': mapping,
    quoting: optional(
      exactly(all(words('database schema identifier project dataset catalog snowflake_ignore_case'), optional(flag))),
    ),
    dispatch: list(record({ search_order: list(anything) }, { required: 'macro_namespace search_order' })),
    packages: anything,
  },
  undefined,
  oneTestSection,
  freeName,
);

/** Whether the names of resources may hold spaces. */
export const allowsSpaces = ({ root }: DbtProject): boolean =>
  flagOf(dataOf(root.settings.flags).require_resource_names_without_spaces) === false;
