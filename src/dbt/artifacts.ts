import { z } from 'zod';
import type { Catalog, Manifest } from './inputs.js';

const catalogTables = z.record(
  z.string(),
  z.object({
    columns: z.record(z.string(), z.object({ name: z.string(), type: z.string().nullish(), index: z.number() })),
  }),
);
const catalogSchema = z.object({ nodes: catalogTables, sources: catalogTables });

const dependsOn = z.object({ macros: z.array(z.string()).nullish() }).nullish();
const text = z.string().nullish();
const manifestSchema = z.object({
  nodes: z.record(
    z.string(),
    z.object({
      raw_code: text,
      compiled_code: text,
      // Their names before dbt 1.3.
      raw_sql: text,
      compiled_sql: text,
      relation_name: text,
      depends_on: dependsOn,
    }),
  ),
  sources: z.record(z.string(), z.object({ relation_name: text })).default({}),
  macros: z.record(z.string(), z.object({ macro_sql: z.string(), depends_on: dependsOn })),
});

function validate<T>(schema: z.ZodType<T>, json: unknown, name: string, command: string): T {
  const result = schema.safeParse(json);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const place = issue?.path.join('.') || 'the top level';
  throw new Error(`This is not a dbt ${name} (at ${place}: ${issue?.message}). \`${command}\` writes target/${name}.`);
}

function mapValues<A, B>(record: Record<string, A>, change: (value: A) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

/** Takes the parsed JSON of a catalog.json. Throws an error that says what is wrong with anything else. */
export function parseCatalog(json: unknown): Catalog {
  const { nodes, sources } = validate(catalogSchema, json, 'catalog.json', 'dbt docs generate');
  return mapValues({ ...nodes, ...sources }, ({ columns }) =>
    Object.values(columns)
      .sort((a, b) => a.index - b.index)
      .map(({ name, type }) => ({ name, type: type ?? '' })),
  );
}

/** Takes the parsed JSON of a manifest.json. Throws an error that says what is wrong with anything else. */
export function parseManifest(json: unknown): Manifest {
  const { nodes, sources, macros } = validate(manifestSchema, json, 'manifest.json', 'dbt compile');
  return {
    nodes: {
      ...mapValues(sources, (source) => ({ rawCode: '', relation: source.relation_name ?? undefined, macros: [] })),
      ...mapValues(nodes, (node) => ({
        rawCode: node.raw_code ?? node.raw_sql ?? '',
        compiledCode: node.compiled_code ?? node.compiled_sql ?? undefined,
        relation: node.relation_name ?? undefined,
        macros: node.depends_on?.macros ?? [],
      })),
    },
    macros: mapValues(macros, (macro) => ({ sql: macro.macro_sql, macros: macro.depends_on?.macros ?? [] })),
  };
}
