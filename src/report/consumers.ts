import type { Evidence } from '../estate/index.js';
import type { ConsumerEffect, ModelEffect } from '../impact/index.js';
import { withoutCopiedConsumers, withoutCopies } from './copies.js';
import { usageWords } from './coverage.js';
import { columnNames, goesStale, isUnanalysed, outcomes, worstFirst } from './effects.js';
import type { Subject } from './subject.js';
import { code, firstFew, joined, sentence, type Text } from './text.js';

export interface ConsumerRow {
  readonly of: ConsumerEffect | ModelEffect;
  readonly type: string;
  readonly name: Text;
  readonly columns: Text;
  readonly effect: Text;
  readonly broken: boolean;
  readonly evidence: string;
  readonly inferred: boolean;
  readonly usage?: string;
  readonly owners: Text | undefined;
}

const EFFECTS: Record<ConsumerEffect['effect'], { readonly rank: number; readonly words: string }> = {
  breaks: { rank: 0, words: 'Breaks' },
  'may-break': { rank: 1, words: 'May break' },
  changes: { rank: 2, words: 'Values may change' },
  unknown: { rank: 3, words: 'Unknown' },
};

const EXPOSURE_TYPES = new Map([['ml', 'ML model']]);

export function consumerType({ kind, type }: ConsumerEffect): string {
  if ((kind !== 'exposure' && kind !== 'outside') || type === undefined) return kind.replace('-', ' ');
  return EXPOSURE_TYPES.get(type) ?? type;
}

/** A test that will only run again on different data. */
export const merelyReruns = ({ kind, effect }: ConsumerEffect): boolean =>
  kind === 'test' && (effect === 'changes' || effect === 'unknown');

/** What people look at, worst first; then broken tests. */
export function rankedConsumers({ impact }: Subject): ConsumerEffect[] {
  return withoutCopiedConsumers(impact.consumers)
    .filter((consumer) => !merelyReruns(consumer))
    .sort(
      (a, b) =>
        Number(a.kind === 'test') - Number(b.kind === 'test') || EFFECTS[a.effect].rank - EFFECTS[b.effect].rank,
    );
}

/** Dashboards, notebooks and syncs, then models. What fails, is skipped or is only unknown is told elsewhere. */
export function consumerRows(subject: Subject): ConsumerRow[] {
  const consumers = rankedConsumers(subject).filter(({ kind, effect }) => kind !== 'test' || effect !== 'breaks');
  const models = subject.impact.models.filter(
    (model) =>
      !model.edited &&
      !model.fails &&
      model.blockedBy.length === 0 &&
      !(isUnanalysed(model) && outcomes(model, subject).length === 1),
  );
  return [
    ...consumers.map((consumer) => consumerRow(consumer, subject)),
    ...withoutCopies(worstFirst(models), subject).map(({ model, name }) => ({ ...modelRow(model, subject), name })),
  ];
}

export const ownerNames = (owners: readonly string[]): Text | undefined =>
  owners.length > 0 ? firstFew(owners, 2) : undefined;

function consumerRow(consumer: ConsumerEffect, subject: Subject): ConsumerRow {
  const { effect, reads } = consumer;
  return {
    of: consumer,
    type: consumerType(consumer),
    name: code(consumer.name),
    columns: columnsRead(reads, subject),
    effect: effectWords(consumer, subject),
    broken: effect === 'breaks',
    ...provenance([consumer.evidence], consumer.owners),
    usage: usageWords(consumer),
  };
}

function effectWords(consumer: ConsumerEffect, subject: Subject): string {
  if (consumer.effect === 'changes' && consumer.redefined) return 'Redefined in YAML';
  const { effect, reads } = consumer;
  if (effect === 'breaks' || effect === 'may-break') return EFFECTS[effect].words;
  if (goesStale(consumer, subject)) return 'Goes stale: its input does not build';
  return effect === 'changes' && reads.some(({ rows }) => rows) ? 'Rows may change' : EFFECTS[effect].words;
}

function modelRow(model: ModelEffect, subject: Subject): ConsumerRow {
  const evidence = model.via.map((edge) => edge.evidence);
  return {
    of: model,
    type: model.kind,
    name: code(model.name),
    columns: columnsRead(model.via, subject),
    effect: sentence(joined(outcomes(model, subject), '; ')),
    broken: false,
    ...provenance(evidence, model.owners),
  };
}

function columnsRead(reads: readonly { asset: string; columns: readonly string[] }[], subject: Subject): Text {
  const parts = reads.map(({ asset, columns }) => {
    const parent = code(subject.nameOf(asset));
    return columns.length > 0 ? [parent, ': ', columnNames(columns)] : parent;
  });
  return firstFew(parts, 2, '; ');
}

function provenance(evidence: readonly Evidence[], owners: readonly string[]) {
  return {
    evidence: [...new Set(evidence)]
      .map((kind) => (kind === 'inferred' ? 'inferred: matched by name' : kind))
      .join(', '),
    inferred: evidence.includes('inferred'),
    owners: ownerNames(owners),
  };
}
