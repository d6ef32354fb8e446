/** Turns a generated project into files. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';

export const TARGET = { name: 'prod', database: 'analytics', schema: 'mart' };

const yaml = (value) => stringify(value, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 });
const isEmpty = (object) => Object.values(object).every((value) => value === undefined);

export function profileOf(path) {
  const offline = { autoinstall_known_extensions: false, threads: 1 };
  const output = { type: 'duckdb', path, schema: TARGET.schema, threads: 1, config_options: offline };
  return yaml({ shop: { target: TARGET.name, outputs: { [TARGET.name]: output } } });
}

export function writeFiles(dir, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
}

function configCall(config) {
  const given = Object.entries(config).filter(([, value]) => value !== undefined);
  if (given.length === 0) return '';
  return `{{ config(${given.map(([key, value]) => `${key}=${JSON.stringify(value)}`).join(', ')}) }}\n\n`;
}

export function queryOf({ columns, from, where = [], incremental, distinct, group, tail, wrap }) {
  const list = Object.entries(columns).map(([name, sql]) =>
    name.startsWith('*') || sql.replace(/^\w+\./, '') === name ? sql : `${sql} as ${name}`,
  );
  const query = [
    `select${distinct ? ' distinct' : ''}\n    ${list.join(',\n    ')}`,
    `from ${from}`,
    where.length > 0 && `where ${where.join('\n  and ')}`,
    incremental && `{% if is_incremental() %}\n${where.length > 0 ? '  and' : 'where'} ${incremental}\n{% endif %}`,
    group && `group by ${group}`,
    tail,
  ]
    .filter(Boolean)
    .join('\n');
  if (wrap === 'subquery') return `select * from (\n${query}\n) as wrapped`;
  return wrap ? `with ${wrap} as (\n${query}\n)\n\nselect * from ${wrap}` : query;
}

/** A node's entry in a properties file, if it has anything to say. */
function entryOf(name, { properties = {}, columnProperties = {}, config, configIn }) {
  const columns = Object.entries(columnProperties).map(([column, rest]) => ({ name: column, ...rest }));
  const entry = {
    ...properties,
    config: configIn === 'properties' && !isEmpty(config) ? config : undefined,
    columns: columns.length > 0 ? columns : undefined,
  };
  return isEmpty(entry) ? [] : [{ name, ...entry }];
}

const prefixed = (config) => Object.fromEntries(Object.entries(config).map(([key, value]) => [`+${key}`, value]));

export function filesOf(project) {
  const settings = structuredClone(project.settings);
  const files = { '.callisto.yml': yaml({ dialect: 'duckdb', target: TARGET }) };
  const models = [];
  for (const [name, model] of Object.entries(project.models)) {
    const { folder, config, configIn, before = '' } = model;
    const call = configIn === 'file' ? configCall(config) : '';
    files[`models/${folder}/${name}.sql`] = `${call}${before}${queryOf(model)}\n`;
    if (configIn === 'project' && !isEmpty(config)) (settings.models.shop[folder] ??= {})[name] = prefixed(config);
    models.push(...entryOf(name, model));
  }
  if (project.versioned) models.push(project.versioned);
  files[project.propertiesFile] = yaml({ version: 2, models, ...project.properties });
  files['models/sources.yml'] = yaml({ version: 2, sources: [project.source] });

  for (const [name, seed] of Object.entries(project.seeds)) {
    const lines = [seed.header, ...seed.rows].map((row) => row.join(seed.delimiter ?? ','));
    files[`seeds/${name}.csv`] = [...lines, ''].join(seed.newline ?? '\n');
    if (seed.configIn === 'project' && !isEmpty(seed.config))
      (settings.seeds ??= { shop: {} }).shop[name] = prefixed(seed.config);
    const seeds = entryOf(name, seed);
    if (seeds.length > 0) files[`seeds/${name}.yml`] = yaml({ version: 2, seeds });
  }
  for (const [name, snapshot] of Object.entries(project.snapshots)) {
    const { config, relation } = snapshot;
    if (relation) files[`snapshots/${name}.yml`] = yaml({ snapshots: [{ name, relation, config }] });
    else
      files[`snapshots/${name}.sql`] =
        `{% snapshot ${name} %}\n${configCall(config)}${queryOf(snapshot)}\n{% endsnapshot %}\n`;
  }
  for (const [name, { parameters, body, file = name }] of Object.entries(project.macros)) {
    const path = `macros/${file}.sql`;
    files[path] = `${files[path] ?? ''}{% macro ${name}(${parameters}) -%}\n  ${body}\n{%- endmacro %}\n`;
  }
  return { 'dbt_project.yml': yaml(settings), ...files, ...project.files };
}
