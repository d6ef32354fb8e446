import type { Consumer, Problem } from '../../estate/index.js';
import { normaliseSql } from '../../sql/index.js';
import { digestOf } from '../cache/digest.js';
import { dataOf, entriesOf, isData, listOf, recordsOf, textOf, textsOf, type Data } from '../project/data.js';
import { mayHaveGroup, ownersOf } from '../project/owners.js';
import { semanticManifestFaults, timeSpineFaults } from '../validation/semantic-manifest.js';
import { GRAINS, kindOf } from '../validation/semantic-properties.js';
import { inlineSemantics, withTypeParams } from './inline-semantics.js';
import {
  configured,
  enabledEntries,
  follow,
  listedEntry,
  mergeReads,
  readOf,
  referencesIn,
  type ConfiguredEntry,
  type Listed,
  type ColumnRead,
  type ProjectContext,
} from './reads.js';

interface SemanticModel {
  readonly entry: ConfiguredEntry;
  readonly assets: readonly string[];
  readonly problems: readonly Problem[];
}

/** What something of the semantic layer comes to. */
export interface SemanticUse {
  readonly reads: readonly ColumnRead[];
  /** Equal when it computes the same from the same tables. */
  readonly digest: string;
  /** What it names and the project lacks, as in `metric revenue`. */
  readonly missing: readonly string[];
}

const sqlOf = (element: Data) => textOf(element.expr) ?? textOf(element.name) ?? '';
const named = (elements: unknown, name: unknown) => recordsOf(elements).filter((element) => element.name === name);
/** An input of a metric is a name, or a mapping with a name and a filter. */
const inputsOf = (...values: unknown[]) =>
  values.flatMap(listOf).map((value) => (isData(value) ? value : { name: value }));

const ELEMENT_CALL = /\b(?:(?:Time)?Dimension|Entity)\(\s*['"](\w+)['"]/g;
const GRAIN_SUFFIX = new RegExp(`__(${GRAINS.replaceAll(' ', '|')})$`, 'i');

/** Without layout, order of keys, or settings that are left off. */
function canonical(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(canonical);
  if (!isData(value)) return typeof value === 'string' ? value.replace(/\s+/g, ' ').trim() : value;
  const entries = entriesOf(value).filter(([, item]) => item !== undefined && item !== null && item !== false);
  return entries.sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, item]) => [key, canonical(item)]);
}

const combine = (own: unknown, parts: readonly SemanticUse[], reads: readonly ColumnRead[] = []): SemanticUse => ({
  reads: mergeReads([...reads, ...parts.flatMap((part) => part.reads)]),
  digest: digestOf(canonical(own) ?? null, ...parts.map(({ digest }) => digest)),
  missing: [...new Set(parts.flatMap(({ missing }) => missing))],
});

const absent = (what: string): SemanticUse => ({ reads: [], digest: '', missing: [what] });

/** Semantic models, metrics and saved queries, with the columns behind their measures, dimensions and filters. */
export class SemanticLayer {
  private readonly models: readonly SemanticModel[];
  private readonly metrics: ReadonlyMap<string, ConfiguredEntry>;
  private readonly uses = new Map<string, SemanticUse>();

  constructor(private readonly context: ProjectContext) {
    const { project, registry, problems } = context;
    const [models, metrics] = [enabledEntries(context, 'semantic_models'), enabledEntries(context, 'metrics')];
    problems.push(...semanticManifestFaults(models, metrics));
    if (this.seesAll()) problems.push(...timeSpineFaults(models, registry.nodes));
    const inline = project.members.map(inlineSemantics);
    const inlineModels = configured(
      context,
      'semantic_models',
      inline.flatMap((each) => each.models),
    ).filter(
      // dbt only warns of an entry whose model is gone.
      (entry) => referencesIn(textOf(entry.data.model) ?? '').some((it) => registry.resolve(entry, it)),
    );
    const inlineMetrics = configured(
      context,
      'metrics',
      inline.flatMap((each) => each.metrics),
    );
    this.models = [...models, ...inlineModels].map((entry) => this.modelOf(entry));
    this.metrics = new Map([...metrics, ...inlineMetrics].map((entry) => [entry.name, entry]));
  }

  consumers(): Listed[] {
    const models = this.models.map((model) => {
      const { entities, dimensions, measures } = model.entry.data;
      const keys = [entities, dimensions].flatMap(recordsOf);
      const parts = [
        ...keys.map((element) => [textOf(element.name) ?? '', this.elementUse(model, element)] as const),
        ...recordsOf(measures).map((it) => [textOf(it.name) ?? '', this.measureUse(model, it)] as const),
      ];
      return this.listed('semantic-model', model.entry, parts, model.problems);
    });
    const metrics = [...this.metrics.values()].map((entry) => {
      const legacy = entry.data.model === undefined ? [] : this.modelOf(entry).problems;
      return this.listed('metric', entry, [[entry.name, this.metricUse(entry.name)]], legacy);
    });
    const queries = enabledEntries(this.context, 'saved_queries').map((entry) => this.savedQuery(entry));
    return [...models, ...metrics, ...queries];
  }

  /** The metric `name`, through the metrics that it is made from. */
  metricUse(name: string): SemanticUse {
    let use = this.uses.get(name);
    if (!use) {
      // It stands while the inputs are followed, so that a ring of metrics ends.
      this.uses.set(name, absent(`metric ${name}, apart from the metrics that are made from it,`));
      const metric = this.metrics.get(name);
      // `create_metric` makes a metric of a measure.
      const made = metric ? undefined : this.findMeasure(name, true);
      use = metric ? this.formulaUse(metric) : made ? combine(null, [made]) : absent(`metric ${name}`);
      this.uses.set(name, use);
    }
    return use;
  }

  /** `reader` answers for what is missing. */
  problemsOf({ missing }: SemanticUse, reader: ConfiguredEntry): Problem[] {
    const severity = this.seesAll() ? 'fault' : 'gap';
    const fix = 'Check the spelling, or restore it.';
    return missing.map((what) => ({
      ...reader.location,
      severity,
      code: 'missing-ref',
      message: `The ${what} does not exist.`,
      fix,
    }));
  }

  private seesAll(): boolean {
    const { missingPackages, unreadProperties } = this.context.project;
    return missingPackages.length + unreadProperties.length === 0;
  }

  private modelOf(entry: ConfiguredEntry): SemanticModel {
    const problems: Problem[] = [];
    const references = referencesIn(textOf(entry.data.model) ?? '');
    const nodes = follow(this.context.registry, entry, references, entry.location, problems);
    return { entry, assets: nodes.map(({ id }) => id), problems };
  }

  private sqlUse({ assets }: SemanticModel, expressions: readonly string[], settings?: unknown): SemanticUse {
    const { expressions: columns } = this.context;
    const sql = expressions.map((each) => normaliseSql(each, columns.dialect));
    return combine(
      [assets, sql, settings],
      [],
      assets.map((asset) => readOf(asset, columns.inAll(expressions))),
    );
  }

  private elementUse(model: SemanticModel, element: Data): SemanticUse {
    const grain = kindOf(dataOf(element.type_params), 'time_granularity') ?? kindOf(element, 'granularity');
    return this.sqlUse(model, [sqlOf(element)], [kindOf(element), grain]);
  }

  private measureUse(model: SemanticModel, measure: Data): SemanticUse {
    const { dimensions, defaults } = model.entry.data;
    const time = measure.agg_time_dimension ?? dataOf(defaults).agg_time_dimension;
    const times = [time, dataOf(measure.non_additive_dimension).name].flatMap((name) => named(dimensions, name));
    const own = this.sqlUse(
      model,
      [sqlOf(measure)],
      [kindOf(measure, 'agg'), measure.agg_params, measure.non_additive_dimension],
    );
    return combine(null, [own, ...times.map((each) => this.elementUse(model, each))]);
  }

  private findMeasure(name: unknown, asMetric = false): SemanticUse | undefined {
    for (const model of this.models) {
      const [measure] = named(model.entry.data.measures, name);
      if (measure && (!asMetric || measure.create_metric)) return this.measureUse(model, measure);
    }
    return undefined;
  }

  /** Filters and groupings name `entity__dimension`, as in `Dimension('order__is_paid')`. */
  private callsUse(texts: unknown): SemanticUse {
    const paths = textsOf(texts).flatMap((text) => [...text.matchAll(ELEMENT_CALL)].map(([, path = '']) => path));
    const elements = paths.flatMap((path) => {
      const [name, entity] = path.toLowerCase().replace(GRAIN_SUFFIX, '').split('__').reverse();
      if (name === 'metric_time' || entity === 'metric_time') return [];
      const found = this.models.flatMap((model) => {
        const { entities, dimensions, primary_entity: primary } = model.entry.data;
        const isReachable = entity === undefined || primary === entity || named(entities, entity).length > 0;
        const matches = isReachable ? [...named(dimensions, name), ...named(entities, name)] : [];
        return matches.map((element) => this.elementUse(model, element));
      });
      // A custom granularity may follow the dimension's name.
      const mayBeGrain = this.models.some(({ entry }) => named(entry.data.dimensions, entity).length > 0);
      return found.length > 0 || mayBeGrain ? found : [absent(`dimension ${path}`)];
    });
    const metrics = textsOf(texts).flatMap((text) => [...text.matchAll(/\bMetric\(\s*['"](\w+)['"]/g)]);
    const sorted = elements.toSorted((a, b) => (a.digest < b.digest ? -1 : 1));
    return combine(textsOf(texts), [...sorted, ...metrics.map(([, name = '']) => this.metricUse(name))]);
  }

  private formulaUse(entry: ConfiguredEntry): SemanticUse {
    const data = withTypeParams(entry.data);
    if (data.model !== undefined) return this.legacyUse(entry);
    const {
      conversion_type_params: conversion,
      cumulative_type_params: cumulative,
      ...params
    } = dataOf(data.type_params);
    const { measure, measures, base_measure, conversion_measure, metrics, numerator, denominator, ...settings } = {
      ...params,
      ...dataOf(conversion),
      ...dataOf(cumulative),
    } as Data;
    const input =
      (find: (name: string) => SemanticUse) =>
      ({ name, filter, ...rest }: Data) =>
        combine(rest, [find(textOf(name) ?? ''), this.callsUse(filter)]);
    return combine({ ...settings, type: kindOf(data) }, [
      ...inputsOf(measure, measures, base_measure, conversion_measure).map(
        input((name) => this.findMeasure(name) ?? absent(`measure ${name}`)),
      ),
      ...inputsOf(metrics, numerator, denominator).map(input((name) => this.metricUse(name))),
      this.callsUse(data.filter),
    ]);
  }

  /** Before dbt 1.6, a metric named its model and columns itself. */
  private legacyUse(entry: ConfiguredEntry): SemanticUse {
    const { expression, sql, timestamp, dimensions, filters, calculation_method: method, type } = entry.data;
    const fields = recordsOf(filters).map(({ field }) => field);
    const expressions = [expression, sql, timestamp, dimensions, fields].flatMap(textsOf);
    return this.sqlUse(this.modelOf(entry), expressions, [method, type, filters]);
  }

  private savedQuery(entry: ConfiguredEntry): Listed {
    const { metrics, group_by: groups, where, order_by: order, limit } = dataOf(entry.data.query_params);
    const rows = combine([limit, limit ? order : null], [this.callsUse(textsOf(groups).sort()), this.callsUse(where)]);
    const parts: [string, SemanticUse][] = [
      ['its rows', rows],
      ...textsOf(metrics).map((name): [string, SemanticUse] => [name, this.metricUse(name)]),
    ];
    const problems: Problem[] = [];
    for (const { name, config } of recordsOf(entry.data.exports)) {
      const {
        export_as: as,
        database,
        schema,
        schema_name: schemaName,
        alias,
      } = { ...entry.config, ...dataOf(config) };
      parts.push([`the export ${textOf(name)}`, combine([database, schema ?? schemaName, alias ?? name], [])]);
      const [message, fix] = [`The export ${textOf(name)} has no export_as.`, 'Set it to table or view.'];
      if (!as) problems.push({ ...entry.location, severity: 'fault', code: 'invalid-config', message, fix });
    }
    return this.listed('saved-query', entry, parts, problems);
  }

  private listed(
    kind: 'metric' | 'semantic-model' | 'saved-query',
    entry: ConfiguredEntry,
    parts: readonly (readonly [name: string, use: SemanticUse])[],
    own: readonly Problem[],
  ): Listed {
    const { name, location, member, project, config } = entry;
    const use = combine(
      null,
      parts.map(([, part]) => part),
    );
    const problems = [...own, ...this.problemsOf(use, entry)];
    const group = textOf(config.group);
    if (group && !mayHaveGroup(project, group))
      problems.push({
        ...location,
        severity: 'fault',
        code: 'invalid-config',
        message: `There is no group named ${group}.`,
      });
    const type = kind.replace('-', '_');
    const consumer: Consumer = {
      id: `${type}.${member.name}.${name}`,
      kind,
      name,
      location,
      evidence: 'declared',
      reads: use.reads,
      definitions: Object.fromEntries(parts.map(([part, { digest }]) => [part, digest])),
      problems,
      owners: ownersOf(project, config),
    };
    return listedEntry(kind === 'saved-query' ? 'saved_queries' : `${type}s`, entry, consumer);
  }
}
