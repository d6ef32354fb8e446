import type { ConsumerEffect, Impact } from '../impact/index.js';
import { code, counted, firstFew, names, type Text } from './text.js';

const day = (iso: string): string => iso.slice(0, 10);

export const usageWords = ({ usage }: ConsumerEffect): string | undefined =>
  usage && `${counted(usage.reads, 'read')}, last on ${day(usage.lastUsed)}`;

/** A system's data is as old as its oldest feed's. Days, so that a comment is not edited at every sync. */
function dataAges({ feeds = [] }: Impact): Text[] {
  const oldest = new Map<string, string>();
  for (const { name, dataUpTo } of feeds) {
    const [system = name] = name.split('/');
    if (dataUpTo !== undefined && dataUpTo <= (oldest.get(system) ?? dataUpTo)) oldest.set(system, dataUpTo);
  }
  return [...oldest].map(([system, dataUpTo]) => [code(system), ` to ${day(dataUpTo)}`]);
}

export function coverageView(impact: Impact) {
  if (impact.models.length === 0) return undefined;
  const called = (mapped: boolean): string[] =>
    impact.namespaces.filter((each) => each.mapped === mapped).map(({ name }) => name);
  const [mapped, unmapped, ages] = [called(true), called(false), dataAges(impact)];
  const failing = (impact.feeds ?? []).flatMap(({ name, problem }): Text[] =>
    problem === undefined ? [] : [[code(name), ': ', problem]],
  );
  return {
    unmapped: unmapped.length > 0 ? names(unmapped) : undefined,
    mapped: ages.length > 0 && mapped.length > 0 ? names(mapped, 8) : undefined,
    ages: ages.length > 0 ? firstFew(ages, 4) : undefined,
    failing: failing.length > 0 ? firstFew(failing, 2, ' ') : undefined,
    withheld: impact.withheldConsumers ? counted(impact.withheldConsumers, 'consumer') : undefined,
  };
}
