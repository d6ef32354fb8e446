// Reviews files as the CLI does, so with each project's profile, or else the assumed target.
import { InProcessAnalyser } from '../support/analyser.js';
import { treeOf } from '../dbt/project.js';

const tree = (files) => treeOf(Object.fromEntries(Object.entries(files).filter(([, text]) => text !== null)));
const settingsWith = (more) => ({ dirs: ['.'], vars: {}, env: {}, ...more });

/** Null deletes a file. */
export function reviewOf(files, change, settings = {}) {
  const trees = { base: tree(files), head: tree({ ...files, ...change }) };
  return new InProcessAnalyser().run('impact', trees, { settings: settingsWith(settings), forWarehouse: true });
}

export function lineageOf(files, settings = {}) {
  const head = tree(files);
  return new InProcessAnalyser().run('lineage', { base: head, head }, { settings: settingsWith(settings) });
}

export const project = (name: string, rest = '') => ({
  [`${name}/dbt_project.yml`]: `name: ${name}\nprofile: ${name}\n${rest}`,
});

/** A project whose production is the schema of its name in the database `wh`. */
export const deployed = (name: string, rest = '') => ({
  ...project(name, rest),
  [`${name}/profiles.yml`]: `${name}: { target: prod, outputs: { prod: { type: postgres, dbname: wh, schema: ${name} } } }`,
});

export const source = (name: string, place: string, ...tables: string[]) =>
  `sources: [{ name: ${name}, ${place}, tables: [${tables.map((table) => `{ name: ${table} }`)}] }]`;

export const failing = ({ models }) => models.filter(({ fails }) => fails).map(({ id }) => id);
export const gapCodes = ({ models }, name: string) =>
  models.find((model) => model.name === name)?.gaps.map(({ code }) => code);
