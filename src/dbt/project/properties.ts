import type { Location, Problem } from '../../estate/index.js';
import { renderLayer, type Layer } from './config.js';
import { dataOf, entriesOf, isData, lineOf, listOf, recordsOf, textOf, textsOf, type Data } from './data.js';
import type { Member } from './project.js';

/** One named item under a top-level key of a property file. */
export interface PropertyEntry {
  readonly name: string;
  readonly data: Data;
  readonly member: Member;
  readonly location: Location;
  /** The file's path from the folder that was searched. */
  readonly path: string;
}

export function entriesIn(member: Member, section: string, problems: Problem[]): PropertyEntry[] {
  return member.properties.flatMap(({ file, path, data }) =>
    namedItems(data, section, member, file, problems).map((item) => ({ ...item, member, path })),
  );
}

/** The items of `parent[key]`, which must be a list of mappings with names. */
export function namedItems(
  parent: Data,
  key: string,
  member: Member,
  file: string,
  problems: Problem[],
): Pick<PropertyEntry, 'name' | 'data' | 'location'>[] {
  const items = parent[key];
  const invalid = (line: number, message: string): [] => {
    const fix = 'Start each item with `- name:`.';
    problems.push({ severity: 'fault', code: 'invalid-properties', file, line, message, fix });
    return [];
  };
  if (items && !Array.isArray(items)) return invalid(lineOf(items, lineOf(parent)), `\`${key}\` is not a list.`);
  return listOf(items).flatMap((data) => {
    const location = { file, line: lineOf(data, lineOf(parent)) };
    const name = textOf(member.jinja.render(dataOf(data).name, location, problems));
    return isData(data) && name
      ? [{ name, data, location }]
      : invalid(location.line, `An item of \`${key}\` has no name.`);
  });
}

/** An item's `config`, over the settings that may also stand beside it. */
export function layerOf(data: Data, member: Member, file: string, beside: readonly string[]): Layer {
  const entries = [...entriesOf(data).filter(([key]) => beside.includes(key)), ...entriesOf(data.config)];
  return renderLayer(entries, member.jinja, { file, line: lineOf(data) });
}

/** The properties of one version of a model: its own, over those that all versions share. */
export function versionProperties(model: Data, version: Data): Data {
  const listed = recordsOf(version.columns);
  const filter = listed.find((column) => 'include' in column || 'exclude' in column);
  const own = listed.filter((column) => column !== filter);
  const include = Array.isArray(filter?.include) ? textsOf(filter.include) : undefined;
  const dropped = [...textsOf(filter?.exclude), ...own.map((column) => textOf(column.name))];
  const inherited = recordsOf(model.columns).filter((column) => {
    const name = textOf(column.name) ?? '';
    return (include?.includes(name) ?? true) && !dropped.includes(name);
  });
  const tests = version.data_tests ?? version.tests ?? model.data_tests ?? model.tests;
  return { ...model, ...version, data_tests: tests, columns: [...inherited, ...own] };
}
