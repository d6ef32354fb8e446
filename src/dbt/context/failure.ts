import { UndefinedError, type JinjaError } from '../../jinja/index.js';
import { ADAPTER_NAMES } from '../../sql/index.js';
import type { Issue } from '../cache/workspace.js';
import { INSTALL_PACKAGES } from '../project/dependencies.js';
import { DBT, invalidJinja, type Macro } from '../project/macros.js';
import { RaisedError } from './base.js';
import type { RenderHost } from './host.js';

/** Names in dbt's context and its adapters' macros that we do not provide. Their absence is no fault of the user's. */
const DBT_ONLY = new RegExp(
  `^(${`(default|${ADAPTER_NAMES.join('|')})__\\w+ get_\\w+_sql (create|drop|alter|list)_\\w*(relation|table|view|schema)\\w*
  (rename|truncate|get_or_create|make_\\w+)_relation get_(where_subquery|quoted_csv|table_columns_and_constraints|catalog\\w*)
  (un)?set_(query_tag|sql_header) test_(unique|not_null|accepted_values|relationships) snapshot_\\w+ run_hooks noop_statement
  store_(raw_)?result sql_convert_columns_in_relation information_schema_name check_schema_exists should_\\w+ persist_docs
  apply_grants metric doc sql compiled_code pre_hooks post_hooks load_agate_table diff_of_two_dicts
  external_\\w+ column adapter_macro defer_relation alter_column_\\w+ (create|drop)_indexes\\w* copy_grants call_dcl_statements
  collect_freshness\\w* snowflake_dml_explicit_transaction optimize (ddl|dml)_data_type try_cast_timestamp resolve_table_type
  get_partition_batches set_table_classification drop_glue_database safe_create_table_as create_bindings`
    .split(/\s+/)
    .join('|')})$`,
);

/** A missing attribute of one of these is the template's mistake. Of any other, it may be a gap in our context. */
const PYTHON_TYPES = new Set(['str', 'int', 'float', 'bool', 'list', 'tuple', 'set', 'dict', 'namespace', 'NoneType']);

type Explanation = Omit<Issue, 'line'>;

const sentence = (text: string) => {
  const flat = text.replace(/\s+/g, ' ').trim().replace(/\.$/, '');
  return `${flat.length > 300 ? `${flat.slice(0, 300)}…` : flat}.`;
};

function unsupported(what: string): Explanation {
  return {
    severity: 'gap',
    code: 'unsupported-jinja',
    message: `Callisto cannot run this template: ${sentence(what)}`,
  };
}

function undefinedName(host: RenderHost, name: string): Explanation {
  if (name.startsWith(`${DBT}.`) || DBT_ONLY.test(name)) return unsupported(`it does not provide dbt's ${name}`);
  const { packages, files } = host.ask('unseen');
  const isInstalled = name.includes('.') && host.ask('name', name.split('.')[0]) === 'package';
  if (packages.length > 0 && !isInstalled) {
    const likely = packages.filter((pkg) => name.startsWith(pkg.name) || pkg.name.endsWith(name));
    const sources = (likely.length > 0 ? likely : packages).map(({ source }) => source).join(' or ');
    const message = `It uses ${name}, and the package ${sources} is not installed.`;
    return { severity: 'gap', code: 'missing-package', message, fix: INSTALL_PACKAGES };
  }
  if (files.length > 0) {
    const message = `It uses ${name}, which may be defined in a macro file that could not be read.`;
    return { severity: 'gap', code: 'unread-macro', message, fix: `Correct ${files.join(', ')}.` };
  }
  const fix = 'Check the spelling, define the macro, or add its package to packages.yml.';
  return { severity: 'fault', code: 'undefined-macro', message: `${name} is not defined.`, fix };
}

function explain(host: RenderHost, error: JinjaError): Explanation {
  if (error instanceof RaisedError) {
    return { severity: 'fault', code: 'compiler-error', message: `It raises an error: ${sentence(error.message)}` };
  }
  switch (error.kind) {
    case 'syntax':
      return invalidJinja(error);
    case 'unsupported':
      return unsupported(error.message);
    case 'limit':
      return { severity: 'gap', code: 'over-limit', message: sentence(error.message) };
    case 'runtime': {
      const { owner, missing: name } =
        error instanceof UndefinedError ? error : { owner: undefined, missing: undefined };
      if (name !== undefined && owner === undefined) return undefinedName(host, name);
      if (owner?.startsWith('package ')) return undefinedName(host, `${owner.slice('package '.length)}.${name}`);
      if (owner !== undefined && !PYTHON_TYPES.has(owner)) return unsupported(`it does not provide ${owner}.${name}`);
      return { severity: 'fault', code: 'template-error', message: `The template fails: ${sentence(error.message)}` };
    }
  }
}

/** Says why a render stopped, and whether dbt would have stopped too. */
export function explainFailure(host: RenderHost, error: JinjaError, macro: Macro | undefined): Issue {
  const explanation = explain(host, error);
  const isCertain = error.kind === 'syntax' || explanation.code === 'undefined-macro' || !host.findings.guessed;
  const start = macro && macro.packageName !== DBT ? host.ask('place', macro.id) : undefined;
  const place = start && `It happens in ${start.file}, line ${error.line}.`;
  const fix = [explanation.fix, place].filter(Boolean).join(' ');
  return {
    ...explanation,
    ...(!isCertain && { severity: 'gap' }),
    ...(fix && { fix }),
    line: (error.file === host.source.file ? error.line : error.outerLine) || 1,
  };
}
