import { Callable, Dict, hostFunction, hostRecord, repr, toText, Undefined, type Value } from '../../jinja/index.js';
import { DIALECT, wordSet } from '../../sql/index.js';
import { flagOf } from '../project/data.js';
import { DBT } from '../project/macros.js';
import { adapterObject, loadRelation } from './adapter.js';
import { baseGlobal, FLAGS, modulesObject } from './base.js';
import { columnClass } from './column.js';
import type { RenderHost } from './host.js';
import { LazyMapping, LiveMapping } from './lazy-mapping.js';
import { configObject, graphObject, modelObject } from './node-objects.js';
import { queryFunctions } from './queries.js';
import { functionReference, refFunction, sourceFunction, thisRelation } from './references.js';
import { relationClass } from './relation.js';
import { placeholder, unset } from './unset.js';
import { hasJinja, toValue } from './values.js';

/** Profile settings that templates read, and that only the user can tell us. */
const PROFILE_KEYS = wordSet(`account warehouse role user host port location path http_path method http_scheme
  region_name s3_staging_dir s3_data_dir s3_data_naming work_group`);

function settingName(kind: string, name: string, fallback?: Value): string {
  // Printing anything else could ask a question.
  const isPlain = fallback !== undefined && (fallback === null || typeof fallback !== 'object');
  return `the ${kind} \`${name}\`${isPlain ? ` (default ${repr(fallback).slice(0, 60)})` : ''}`;
}

/** A job may set any var with `--vars`. The settings say which ones production does. */
function varOf(host: RenderHost, name: string, fallback?: Value): unknown {
  const value = host.ask('var', name);
  if (value === undefined) host.readSetting(settingName('var', name, fallback));
  else if (!Object.hasOwn(host.scope.project.settings.vars, name) && host.isInEditableCode())
    host.readSetting(settingName('var', name), 'loss');
  return value;
}

function varFunction(host: RenderHost): Value {
  const read = hostFunction('var', ['var_name', 'default?'], ([key, fallback]) => {
    const name = toText(key);
    const value = varOf(host, name, fallback);
    if (typeof value === 'string' && hasJinja(value)) return host.renderText(value);
    return value === undefined ? missing(host, 'var', name, fallback) : toValue(value);
  });
  const has = hostFunction('has_var', ['var_name'], ([key]) => varOf(host, toText(key)) !== undefined);
  return hostRecord('var', { has_var: has }, read);
}

function envFunction(host: RenderHost): Value {
  return hostFunction('env_var', ['var', 'default?'], ([key, fallback]) => {
    host.readSetting(settingName('environment variable', toText(key), fallback));
    const value = host.ask('env', toText(key));
    return value === undefined ? missing(host, 'env', toText(key), fallback) : toValue(value);
  });
}

function missing(host: RenderHost, kind: 'var' | 'env', name: string, fallback: Value | undefined): Value {
  if (fallback !== undefined) return fallback;
  host.guess(unset(kind, name), name);
  return placeholder(name);
}

function targetObject(host: RenderHost): Value {
  const given = baseGlobal('target', host.scope.project.settings);
  const target = given instanceof Dict ? given : new Dict();
  return new LiveMapping(
    () => target.keys().map((key) => toText(key)),
    (key) => {
      if (key !== 'type' || host.isInEditableCode()) host.readSetting(`\`target.${key}\``);
      // The profile of an adapter that we do not know may have any key.
      const isOfProfile = PROFILE_KEYS.has(key) || !DIALECT[host.dialect].known;
      if (target.has(key) || !isOfProfile) return target.get(key);
      const message = `It reads target.${key}, which has no value.`;
      const fix = `Set ${key} under \`target:\` in .callisto.yml.`;
      host.guess({ severity: 'gap', code: 'missing-target', message, fix }, `target.${key}`);
      return placeholder(key);
    },
  );
}

/** dbt_utils' `star` writes `*` for unknown columns only under `dbt compile`, and nothing under `dbt run`. */
function flagsObject(host: RenderHost): Value {
  return new LiveMapping(
    () => [...FLAGS.keys()],
    (key) => {
      if (key === 'WHICH' && host.isInside(/^star$/)) return 'compile';
      host.readSetting(`\`flags.${key}\``);
      return FLAGS.get(key);
    },
  );
}

/** dbt's macros that must see the render, and so are not written in Jinja. */
function hostMacros(host: RenderHost): Record<string, Value> {
  return {
    ...queryFunctions(host),
    is_incremental: new Callable('is_incremental', () => {
      if (host.mode === 'parse') return false;
      host.findings.branches = true;
      if (host.mode === 'hook') {
        if (host.ask('config', 'materialized') !== 'incremental') return false;
        host.readSetting('a full refresh');
      }
      return host.mode !== 'full' && flagOf(host.ask('config', 'full_refresh')) !== true;
    }),
    load_relation: hostFunction('load_relation', ['relation'], ([relation]) => loadRelation(host, relation)),
  };
}

/** The value of each name in dbt's context, made on first use. */
export class Globals {
  private readonly made = new Map<string, Value | undefined>();
  private macros: Record<string, Value> | undefined;

  constructor(private readonly host: RenderHost) {}

  /** A name that no macro hides. */
  builtin(name: string): Value | undefined {
    if (!this.made.has(name)) this.made.set(name, this.make(name));
    return this.made.get(name);
  }

  /** The macros of one package. */
  namespace(packageName: string): Value {
    const { host } = this;
    const macros = new LiveMapping(
      () => host.ask('macroNames', packageName),
      (name) => {
        const macro = host.ask('macro', `${packageName}.${name}`);
        return macro ? host.callable(macro) : packageName === DBT ? this.hostMacro(name) : undefined;
      },
    );
    return Object.assign(macros, { typeName: `package ${packageName}` });
  }

  private hostMacro(name: string): Value | undefined {
    this.macros ??= hostMacros(this.host);
    return Object.hasOwn(this.macros, name) ? this.macros[name] : undefined;
  }

  private make(name: string): Value | undefined {
    const { host } = this;
    const { project } = host.scope;
    switch (name) {
      case 'execute':
        return host.mode !== 'parse';
      case 'project_name':
        return project.root.name;
      case 'target':
        return targetObject(host);
      case 'flags':
        return flagsObject(host);
      case 'modules':
        return modulesObject(() => host.readSetting('the clock'));
      case 'var':
        return varFunction(host);
      case 'env_var':
        return envFunction(host);
      case 'ref':
        return refFunction(host);
      case 'source':
        return sourceFunction(host);
      case 'function':
        return functionReference(host);
      case 'config':
        return configObject(host);
      case 'this':
        return thisRelation(host);
      case 'database':
      case 'schema':
        return host.ask('own')[name];
      case 'model':
        return modelObject(host);
      case 'graph':
        return graphObject(host);
      case 'selected_resources':
        return [];
      case 'adapter':
        return adapterObject(host);
      case 'api':
        return hostRecord('api', { Relation: relationClass(host.dialect), Column: columnClass(host.dialect) });
      case 'validation':
        return new LazyMapping(
          () => [],
          () =>
            new LiveMapping(
              () => [],
              () => new Undefined('validator'),
            ),
        );
      case 'render':
        return hostFunction(name, ['string'], ([text]) => host.renderText(toText(text)));
      case 'builtins':
        return new LiveMapping(
          () => [],
          (key) => host.builtin(key),
        );
      case 'context':
        return new LiveMapping(
          () => host.ask('macroNames'),
          (key) => host.global(key),
          (key, value) => host.setGlobal(toText(key), value),
        );
      default: {
        const base = baseGlobal(name, project.settings);
        return base === undefined ? this.hostMacro(name) : base;
      }
    }
  }
}
