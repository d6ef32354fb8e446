import type { Consumer, Problem } from '../../estate/index.js';
import { dataOf, isData, listOf, recordsOf, textOf, textsOf, type Data } from '../project/data.js';
import { ownersOf } from '../project/owners.js';
import {
  enabledEntries,
  follow,
  listedEntry,
  mergeReads,
  readOf,
  referencesIn,
  type ConfiguredEntry,
  type Listed,
  type Read,
  type Surroundings,
} from './reads.js';

interface SemanticModel {
  readonly entry: ConfiguredEntry;
  readonly assets: readonly string[];
  readonly problems: readonly Problem[];
}

const sqlOf = (element: Data) => textOf(element.expr) ?? textOf(element.name) ?? '';
const named = (elements: unknown, name: unknown) => recordsOf(elements).filter((element) => element.name === name);
/** An input of a metric is a name, or a mapping with a name and a filter. */
const inputsOf = (...values: unknown[]) =>
  values.flatMap(listOf).map((value) => (isData(value) ? value : { name: value }));

/** Semantic models and metrics, with the columns behind their measures, dimensions and filters. */
export class SemanticLayer {
  private readonly models: readonly SemanticModel[];
  private readonly metrics: ReadonlyMap<string, ConfiguredEntry>;

  constructor(private readonly surroundings: Surroundings) {
    this.models = enabledEntries(surroundings, 'semantic_models').map((entry) => this.modelOf(entry));
    this.metrics = new Map(enabledEntries(surroundings, 'metrics').map((entry) => [entry.name, entry]));
  }

  consumers(): Listed[] {
    const models = this.models.map((model) => {
      const { entities, dimensions, measures } = model.entry.data;
      const reads = this.readsOf(model, [entities, dimensions, measures].flatMap(recordsOf));
      return listedEntry(
        'semantic_models',
        model.entry,
        this.consumer('semantic-model', model.entry, reads, model.problems),
      );
    });
    const metrics = [...this.metrics.values()].map((entry) => {
      const problems: Problem[] = [];
      const reads = this.metricReads(entry.name, entry, problems);
      return listedEntry('metrics', entry, this.consumer('metric', entry, reads, problems));
    });
    return [...models, ...metrics];
  }

  /** What the metric `name` reads, through the metrics that it is made from. `reader` answers for what is missing. */
  metricReads(name: string, reader: ConfiguredEntry, problems: Problem[]): Read[] {
    const missing = (kind: string, input: unknown): [] => {
      const { missingPackages, unreadProperties } = this.surroundings.project;
      // Metrics that a model's own YAML defines are not read.
      const isCertain = missingPackages.length + unreadProperties.length === 0 && this.models.length > 0;
      const message = `The ${kind} ${textOf(input)} does not exist.`;
      problems.push({ ...reader.location, severity: isCertain ? 'fault' : 'gap', code: 'missing-ref', message });
      return [];
    };
    const reads: Read[] = [];
    const names = new Set([name]);
    for (const current of names) {
      const metric = this.metrics.get(current);
      if (!metric) {
        // `create_metric` makes a metric of a measure.
        reads.push(...(this.measureReads(current) ?? missing('metric', current)));
        continue;
      }
      const { data } = metric;
      const params = dataOf(data.type_params);
      const conversion = dataOf(params.conversion_type_params);
      const measures = inputsOf(
        params.measure,
        params.measures,
        conversion.base_measure,
        conversion.conversion_measure,
      );
      const metrics = inputsOf(params.metrics, params.numerator, params.denominator);
      for (const input of metrics) names.add(textOf(input.name) ?? '');
      reads.push(
        ...measures.flatMap((input) => this.measureReads(input.name) ?? missing('measure', input.name)),
        ...[data, ...measures, ...metrics]
          .flatMap(({ filter }) => textsOf(filter))
          .flatMap((filter) => this.filterReads(filter)),
        ...this.legacyReads(metric, problems),
      );
    }
    return mergeReads(reads);
  }

  private modelOf(entry: ConfiguredEntry): SemanticModel {
    const problems: Problem[] = [];
    const nodes = follow(
      this.surroundings.registry,
      entry,
      referencesIn(textOf(entry.data.model) ?? ''),
      entry.location,
      problems,
    );
    return { entry, assets: nodes.map(({ id }) => id), problems };
  }

  private readsOf({ assets }: SemanticModel, elements: readonly Data[]): Read[] {
    const columns = this.surroundings.expressions.inAll(elements.map(sqlOf));
    return elements.length === 0 ? [] : assets.map((asset) => readOf(asset, columns));
  }

  private measureReads(name: unknown): Read[] | undefined {
    for (const model of this.models) {
      const { measures, dimensions, defaults } = model.entry.data;
      const [measure] = named(measures, name);
      if (!measure) continue;
      const time = measure.agg_time_dimension ?? dataOf(defaults).agg_time_dimension;
      const times = [time, dataOf(measure.non_additive_dimension).name].flatMap((dimension) =>
        named(dimensions, dimension),
      );
      return this.readsOf(model, [measure, ...times]);
    }
    return undefined;
  }

  /** A filter names `entity__dimension`, as in `{{ Dimension('order__is_paid') }}`. */
  private filterReads(filter: string): Read[] {
    return [...filter.matchAll(/\b(?:(?:Time)?Dimension|Entity)\(\s*['"](\w+)['"]/g)].flatMap(([, path = '']) => {
      const [name, entity] = path.split('__').reverse();
      return this.models.flatMap((model) => {
        const { entities, dimensions, primary_entity: primary } = model.entry.data;
        const isReachable = entity === undefined || primary === entity || named(entities, entity).length > 0;
        return isReachable ? this.readsOf(model, [...named(dimensions, name), ...named(entities, name)]) : [];
      });
    });
  }

  /** Before dbt 1.6, a metric named its model and columns itself. */
  private legacyReads(entry: ConfiguredEntry, problems: Problem[]): Read[] {
    const { model, expression, sql, timestamp, dimensions, filters } = entry.data;
    if (model === undefined) return [];
    const legacy = this.modelOf(entry);
    problems.push(...legacy.problems);
    const expressions = [expression, sql, timestamp, dimensions, recordsOf(filters).map(({ field }) => field)].flatMap(
      textsOf,
    );
    return this.readsOf(
      legacy,
      expressions.map((expr) => ({ expr })),
    );
  }

  private consumer(
    kind: 'metric' | 'semantic-model',
    entry: ConfiguredEntry,
    reads: readonly Read[],
    problems: readonly Problem[],
  ): Consumer {
    const { name, location, member, project, config } = entry;
    const id = `${kind.replace('-', '_')}.${member.name}.${name}`;
    return { id, kind, name, location, evidence: 'declared', reads, problems, owners: ownersOf(project, config) };
  }
}
