import { Callable, Dict, hostFunction, hostRecord, toJson, toText, type Value } from '../../jinja/index.js';
import { dataOf, field, textsOf } from '../project/data.js';
import { RaisedError } from './base.js';
import type { RenderHost } from './host.js';
import { LazyMapping } from './lazy-mapping.js';
import { INSPECTORS } from './reach.js';
import { toValue } from './values.js';

const GRAPH_SECTIONS = ['nodes', 'sources', 'exposures', 'metrics', 'groups', 'semantic_models', 'saved_queries'];

/** The attributes that listing a node shows. */
const ATTRIBUTES =
  `unique_id name resource_type package_name database schema alias fqn path original_file_path config tags
  meta description columns depends_on version latest_version`.split(/\s+/);

const optionalValue = (data: unknown) => (data === undefined ? undefined : toValue(data));

function configMapping(host: RenderHost): LazyMapping {
  return new LazyMapping(
    () => textsOf(host.ask('config', '')),
    (key) => optionalValue(host.ask('config', key)),
  );
}

function unavailable(host: RenderHost, attribute: string): string {
  const message = `It reads the ${attribute} of a node, which Callisto does not provide.`;
  host.guess({ severity: 'gap', code: 'unsupported-jinja', message }, attribute);
  return '';
}

const CODE_ATTRIBUTES = new Set(['raw_code', 'raw_sql', 'compiled_code', 'compiled_sql']);

/** `model`. */
export function modelObject(host: RenderHost): Value {
  return new LazyMapping(
    () => ATTRIBUTES,
    (name) => {
      if (name === 'config') return configMapping(host);
      if (name === 'batch') host.readSetting('the batch');
      if (name.startsWith('raw_') && CODE_ATTRIBUTES.has(name) && host.source.text) return host.source.text.trim();
      return CODE_ATTRIBUTES.has(name) ? unavailable(host, name) : optionalValue(host.ask('self', name));
    },
  );
}

/** `graph`, which is empty while dbt parses. */
export function graphObject(host: RenderHost): Value {
  const sections = host.mode === 'parse' ? [] : GRAPH_SECTIONS;
  const node = (section: string, id: string, index: number) =>
    new LazyMapping(
      () => ATTRIBUTES,
      (name) => {
        if (CODE_ATTRIBUTES.has(name)) return unavailable(host, name);
        // Columns are large, and templates want those of few nodes.
        if (name === 'columns') return optionalValue(host.ask('graph', `${section}.${name}.${id}`)[0]);
        return optionalValue(host.ask('graph', `${section}.${name}`)[index]);
      },
    );
  return new LazyMapping(
    () => sections,
    (section) => {
      if (!sections.includes(section)) return undefined;
      // A hook that only records the project would otherwise change with every node.
      if (host.mode === 'hook' && host.isCalledBy(INSPECTORS)) return new Dict();
      return new Dict(textsOf(host.ask('graph', section)).map((id, index) => [id, node(section, id, index)]));
    },
  );
}

/** `config`: a call while dbt parses, and a lookup afterwards. */
export function configObject(host: RenderHost): Value {
  const reader = (name: string, read: (key: string) => unknown, isRequired: boolean) =>
    hostFunction(name, ['name', 'default?', 'validator?'], ([key, fallback = null]) => {
      if (host.mode === 'parse') return '';
      const value = read(toText(key));
      if (value === undefined && isRequired) throw new RaisedError(`The config ${toText(key)} is required`);
      return value === undefined || value === null ? fallback : toValue(value);
    });
  const setting = (key: string) => host.ask('config', key);
  const meta = (key: string) => field(dataOf(setting('meta')), key);
  const record = (values: Value) => {
    if (host.mode === 'parse') host.findings.configCalls.push(dataOf(toJson(values)));
    return '';
  };
  const persists = (name: string, key: string) =>
    new Callable(name, () => host.mode !== 'parse' && dataOf(setting('persist_docs'))[key] === true);
  const others = () => ({
    require: reader('require', setting, true),
    meta_get: reader('meta_get', meta, false),
    meta_require: reader('meta_require', meta, true),
    set: hostFunction('set', ['name', 'value'], ([name, value]) => record(new Dict([[name, value]]))),
    persist_relation_docs: persists('persist_relation_docs', 'relation'),
    persist_column_docs: persists('persist_column_docs', 'columns'),
    model: modelObject(host),
  });
  return hostRecord(
    'config',
    { get: reader('get', setting, false) },
    new Callable('config', ([values], kwargs) => record(values ?? new Dict(kwargs))),
    others,
  );
}
