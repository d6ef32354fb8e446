import type { Problem } from '../estate/index.js';
import type { ModelEffect } from '../impact/index.js';
import { modelLink } from './changes.js';
import { consumerType, rankedConsumers } from './consumers.js';
import { isUnanalysed } from './effects.js';
import type { Subject } from './subject.js';
import { code, counted, firstFew, names, sentence, type Text } from './text.js';

/** Something wrong, where it is, and what to do. */
export interface Finding {
  readonly what: Text;
  readonly why?: Text;
  readonly where?: Text;
  readonly fix?: Text;
}

export interface Break extends Finding {
  readonly problem?: Problem;
  /** Ids of the models in which to seek the edit that caused it, likeliest first. */
  readonly suspects: readonly string[];
}

function explain(what: Text, problem: Problem, subject: Subject): Finding {
  return { what, why: problem.message, where: subject.link(problem), fix: problem.fix };
}

/** One line of SQL can hold several faults. The first stands for them. */
function byLine(faults: readonly Problem[]): { problem: Problem; messages: string[] }[] {
  const lines = new Map<string, { problem: Problem; messages: string[] }>();
  for (const problem of faults) {
    const key = `${problem.file}:${problem.line}`;
    const group = lines.get(key) ?? { problem, messages: [] };
    lines.set(key, group);
    group.messages.push(problem.message);
  }
  return [...lines.values()];
}

/** Project errors, then models, then consumers. */
export function breaks(subject: Subject): Break[] {
  const each = (what: Text, faults: readonly Problem[], where: Text, suspects: readonly string[]): Break[] =>
    faults.length === 0
      ? [{ what, where, suspects }]
      : byLine(faults).map(({ problem, messages }) => ({
          ...explain(what, problem, subject),
          why: firstFew(messages, 3, ' '),
          problem,
          suspects,
        }));
  const { problems, models } = subject.impact;
  return [
    ...problems
      .filter(({ severity }) => severity === 'fault')
      .map((problem) => ({ ...explain('The project has an error', problem, subject), suspects: [] })),
    ...models
      .filter(({ fails }) => fails)
      .flatMap((model) =>
        each([code(model.name), ' fails to build'], model.faults, modelLink(model, subject), [
          ...model.via.map(({ asset }) => asset),
          model.id,
        ]),
      ),
    ...rankedConsumers(subject)
      .filter(({ effect }) => effect === 'breaks')
      .flatMap((consumer) =>
        each(
          sentence([consumerType(consumer), ' ', code(consumer.name), ' breaks']),
          consumer.faults,
          subject.link(consumer.location),
          consumer.reads.map(({ asset }) => asset),
        ),
      ),
  ];
}

/** One finding for each cause, however many models share it; then the models that are only downstream of one. */
export function gaps(subject: Subject): Finding[] {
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

function inherited(models: readonly ModelEffect[], subject: Subject): Finding[] {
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
