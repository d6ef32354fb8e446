/** The parts of OpenLineage's events that Callisto uses. Other fields and facets are legal, and dropped. */
import { z } from 'zod';
import { parseUtc } from '../../runtime/iso.js';

/** Some producers write null for what they leave out. */
const maybe = <T extends z.ZodType>(schema: T) => schema.nullish().transform((value) => value ?? undefined);
const list = <T extends z.ZodType>(item: T) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

/** A facet that is marked `_deleted` becomes null. */
const facet = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess(
    (value) =>
      typeof value === 'object' && value && '_deleted' in value && value._deleted === true
        ? null
        : (value ?? undefined),
    z.object(shape).nullish(),
  );

const name = z.string().min(1, 'must not be empty');
const text = maybe(z.string());
const named = { namespace: name, name };
/** Drivers report -1 for "not counted". */
const count = maybe(z.number()).transform((value) => (value !== undefined && value >= 0 ? value : undefined));

const time = z
  .string()
  .transform((written) =>
    written
      .trim()
      .toUpperCase()
      .replace(' ', 'T')
      .replace(/([+-]\d\d)(\d\d)$/, '$1:$2'),
  )
  .pipe(z.iso.datetime({ offset: true, local: true, error: 'must be a time such as 2026-03-09T01:00:00Z' }))
  .transform(parseUtc);

const ownership = facet({ owners: list(z.object({ name: z.string() })) });
const statistics = facet({ rowCount: count, size: count });
const inputField = z.object({
  ...named,
  field: z.string(),
  transformations: list(z.object({ type: text, subtype: text })),
});

const dataset = z.object({
  ...named,
  facets: maybe(
    z.object({
      schema: facet({ fields: list(z.object({ name: z.string(), type: text })) }),
      symlinks: facet({ identifiers: list(z.object(named)) }),
      columnLineage: facet({
        fields: maybe(z.record(z.string(), z.object({ inputFields: list(inputField) }))),
        dataset: list(inputField),
      }),
      ownership,
    }),
  ),
  inputFacets: maybe(z.object({ inputStatistics: statistics, callisto: facet({ columns: z.array(name) }) })),
  outputFacets: maybe(z.object({ outputStatistics: statistics })),
});

const run = z.object({
  runId: name.toLowerCase(),
  facets: maybe(
    z.object({
      parent: facet({ run: z.object({ runId: name.toLowerCase() }) }),
      airflow: facet({ taskInstance: maybe(z.object({ try_number: count })) }),
      dbt_version: facet({}),
      dbt_run: facet({ full_refresh: maybe(z.boolean()) }),
    }),
  ),
});

const job = z.object({
  ...named,
  facets: maybe(
    z.object({
      sql: facet({ query: z.string(), dialect: text }),
      sourceCodeLocation: facet({ version: text }),
      jobType: facet({ integration: text, jobType: text }),
      callisto: facet({ type: text, name: text, url: maybe(z.url({ protocol: /^https?$/ })) }),
      ownership,
    }),
  ),
});

/** In the order in which they prevail when two events have the same time. */
export const EVENT_TYPES = ['START', 'RUNNING', 'COMPLETE', 'ABORT', 'FAIL', 'OTHER'] as const;

/** Each input may feed each output, and every such pair is stored before the server answers anyone else. */
const MAX_PAIRS = 100_000;

const EVENT = z
  .object({
    eventTime: time,
    eventType: maybe(z.string().toUpperCase().pipe(z.enum(EVENT_TYPES))),
    producer: text,
    run: maybe(run),
    job: maybe(job),
    inputs: list(dataset),
    outputs: list(dataset),
    dataset: maybe(dataset),
  })
  .refine((event) => event.job ?? (!event.run && event.dataset), { path: ['job'], error: 'is missing' })
  .refine(({ inputs, outputs }) => inputs.length * outputs.length <= MAX_PAIRS, {
    path: ['outputs'],
    error: `and inputs make over ${MAX_PAIRS} pairs; send an event for each task`,
  });

export type LineageEvent = z.output<typeof EVENT>;
export type EventDataset = z.output<typeof dataset>;
export type InputField = z.output<typeof inputField>;

/** Neither part quotes a value from the event. */
export interface EventFault {
  /** Such as `inputs[0].name`. */
  readonly field: string;
  /** Completes a sentence that starts with the field. */
  readonly message: string;
}

const wording: z.core.$ZodErrorMap = (issue) => {
  if (issue.input === undefined) return 'is missing';
  if (issue.code === 'invalid_value') return `must be one of ${issue.values.join(', ')}`;
  return issue.code === 'invalid_type'
    ? `must be a JSON ${issue.expected.replace('record', 'object')}`
    : 'is not valid';
};

export function parseEvent(json: unknown): LineageEvent | EventFault {
  const { data, error } = EVENT.safeParse(json, { error: wording });
  if (data) return data;
  const [issue] = error.issues;
  return { field: z.core.toDotPath(issue?.path ?? []) || 'event', message: issue?.message ?? 'is not valid' };
}
