import type { Problem } from '../estate/index.js';
import type { ModelEffect } from '../impact/index.js';
import { modelLink } from './changes.js';
import { consumerType, ownerNames, rankedConsumers } from './consumers.js';
import { withoutCopies } from './copies.js';
import { isUnanalysed } from './effects.js';
import type { Subject } from './subject.js';
import { code, counted, firstFew, names, sentence, type Text } from './text.js';

/** Something wrong, where it is, and what to do. */
export interface ReportFinding {
  readonly what: Text;
  readonly why?: Text;
  readonly where?: Text;
  readonly fix?: Text;
  readonly owners?: Text;
}

export interface Break extends ReportFinding {
  readonly faults: readonly Problem[];
  /** It has a row among the consumers. */
  readonly hasRow?: boolean;
  /** Ids of the models in which to seek the edit that caused it, likeliest first. */
  readonly suspects: readonly string[];
}

function explain(what: Text, problem: Problem, subject: Subject): ReportFinding {
  return { what, why: problem.message, where: subject.link(problem), fix: problem.fix };
}

/** Several missing columns of one model read as one sentence, where their messages differ only in the name. */
function faultMessages(faults: readonly Problem[], subject: Subject): Text {
  const groups = new Map<string, { first: Problem; others: Set<string> }>();
  for (const fault of faults) {
    const key = fault.column === undefined ? fault.message : fault.message.replace(fault.column, '');
    const group = groups.get(key) ?? { first: fault, others: new Set() };
    groups.set(key, group);
    if (fault.column !== undefined && fault.column !== group.first.column) group.others.add(fault.column);
  }
  const sentences = [...groups.values()].map(({ first, others }) => [
    first.message,
    others.size > 0 ? [' Likewise ', names([...others]), '.'] : '',
    first.file === faults[0]?.file && first.line === faults[0].line ? '' : [' (', subject.link(first), ')'],
  ]);
  return firstFew(sentences, 3, ' ');
}

/** One for each project error, then each model, then each consumer. */
export function breaks(subject: Subject): Break[] {
  const explainAll = (what: Text, faults: readonly Problem[], where: Text) => {
    const [first] = faults;
    if (first === undefined) return { what, where, faults };
    return { ...explain(what, first, subject), why: faultMessages(faults, subject), faults };
  };
  const { problems, models } = subject.impact;
  return [
    ...problems
      .filter(({ severity }) => severity === 'fault')
      .map((problem) => ({
        ...explain('The project has an error', problem, subject),
        faults: [problem],
        suspects: [],
      })),
    ...withoutCopies(
      models.filter(({ fails }) => fails),
      subject,
    ).map(({ model, name }) => ({
      ...explainAll([name, ' fails to build'], model.faults, modelLink(model, subject)),
      where: subject.linkWithin(model.name, model.faults[0] ?? model.location),
      owners: ownerNames(model.owners),
      suspects: [...model.via.map(({ asset }) => asset), model.id],
    })),
    ...rankedConsumers(subject)
      .filter(({ effect }) => effect === 'breaks')
      .map((consumer) => ({
        ...explainAll(
          sentence([consumerType(consumer), ' ', code(consumer.name), ' breaks']),
          consumer.faults,
          subject.link(consumer.location),
        ),
        owners: ownerNames(consumer.owners),
        suspects: consumer.reads.map(({ asset }) => asset),
        hasRow: consumer.kind !== 'test',
      })),
  ];
}

/** The models that a failure stops: dbt will not reach them, or in another project they go stale. An edited one has a row. */
export function blockedLine(subject: Subject, how: 'skipped' | 'stale'): Text | undefined {
  const blocked = subject.impact.models
    .filter(({ edited, fails, blockedBy }) => !edited && !fails && blockedBy.length > 0)
    .filter((model) => subject.isSkipped(model) === (how === 'skipped'));
  if (blocked.length === 0) return undefined;
  const owners = ownerNames([...new Set(blocked.flatMap((model) => model.owners))]);
  return [names([...new Set(blocked.map(({ name }) => name))]), owners ? [' (owned by ', owners, ')'] : '', '.'];
}

/** One finding for each cause, however many models share it; then the models that are only downstream of one. */
export function gaps(subject: Subject): ReportFinding[] {
  const { problems, models } = subject.impact;
  const causes = new Map<string, { problem: Problem; models: Set<string> }>();
  for (const model of models) {
    for (const problem of model.gaps) {
      const cause = causes.get(problem.message) ?? { problem, models: new Set() };
      causes.set(problem.message, cause);
      cause.models.add(model.name);
    }
  }
  return [
    ...problems.filter(({ severity }) => severity === 'gap').map((problem) => explain('The project', problem, subject)),
    ...[...causes.values()].map((cause) => explain(names([...cause.models], 3), cause.problem, subject)),
    ...inherited(
      models.filter((model) => isUnanalysed(model) && model.gaps.length === 0),
      subject,
    ),
  ];
}

function inherited(models: readonly ModelEffect[], subject: Subject): ReportFinding[] {
  if (models.length === 0) return [];
  const ids = new Set(models.map(({ id }) => id));
  const origins = new Set(models.flatMap((model) => model.behind).filter((id) => !ids.has(id)));
  const listed = names(
    models.map(({ name }) => name),
    3,
  );
  if (origins.size === 0)
    return [{ what: listed, why: `The effect on ${counted(models.length, 'model')} is unknown.` }];
  const upstream = [...origins].map((id) => subject.nameOf(id));
  return [{ what: listed, why: ['Downstream of ', names(upstream, 3), '.'] }];
}
