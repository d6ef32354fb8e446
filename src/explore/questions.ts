import { type Directory, type Entry, modelsOf } from './directory.js';

/** Names of the columns that people watch, likeliest first. */
const MEASURES = [/(revenue|sales|profit)$/i, /(amount|total|cost|spend|paid)$/i, /(_count|_rate|value)$/i];
const LABEL = /(^|_)(id|key|code|name|description|type|flag|date|at)$/i;

function measureOf(entries: readonly Entry[]): { entry: Entry; column: string } | undefined {
  for (const pattern of [...MEASURES, /./])
    for (const entry of entries) {
      const column = entry.columns.findLast((name) => pattern.test(name) && !LABEL.test(name));
      if (column !== undefined) return { entry, column };
    }
  return undefined;
}

/** One question of each kind, about a number at the end of the estate and a model in its middle. */
export function suggestQuestions(directory: Directory, hasRuns: boolean, hasHistory: boolean): string[] {
  const models = modelsOf(directory);
  const [hub] = models.toSorted((a, b) => b.readers - a.readers);
  const watched = measureOf(models.toSorted((a, b) => b.depth - a.depth));
  const read = hub && measureOf([hub]);
  const nameOf = ({ entry, column }: NonNullable<typeof watched>): string =>
    directory.entries.some((other) => other !== entry && (other.name === column || other.columns.includes(column)))
      ? `${entry.name}.${column}`
      : column;
  return [
    watched && hasHistory && `Why did ${nameOf(watched)} drop on Monday?`,
    read && `Who reads ${read.entry.name}.${read.column}?`,
    hub && hasRuns && `Why is ${hub.name} slower?`,
    hub && hasHistory && `What changed in ${hub.name}?`,
    read && `What breaks if I drop ${read.entry.name}.${read.column}?`,
    watched && `What feeds ${nameOf(watched)}?`,
    hub && `Who owns ${hub.name}?`,
    'What is not mapped?',
  ]
    .filter((question) => typeof question === 'string')
    .slice(0, 6);
}
