import { hash } from 'node:crypto';
import { compileEstate, type CompileHooks, type CompileSettings, type FileTree } from '../../src/dbt/index.js';
import type { Asset, Estate } from '../../src/estate/index.js';

export type Files = Record<string, string>;

export const SETTINGS: CompileSettings = {
  dirs: ['.'],
  dialect: 'snowflake',
  target: { name: 'prod', database: 'db', schema: 'mart' },
  vars: {},
  env: {},
};

/** `reads` is told of every file that is read. */
export function treeOf(files: Files, reads: string[] = []): FileTree {
  return {
    files: new Map(Object.entries(files).map(([path, text]) => [path, hash('sha1', text)])),
    async read(paths) {
      reads.push(...paths);
      return new Map(paths.map((path) => [path, files[path]]));
    },
  };
}

/** Compiles the files as the project `shop`, unless they hold a dbt_project.yml of their own. */
export function compile(files: Files, settings: Partial<CompileSettings> = {}, hooks?: CompileHooks): Promise<Estate> {
  const hasProject = Object.keys(files).some(
    (path) => /^([^/]+\/)?dbt_project\.yml$/.test(path) && !path.startsWith('lib/'),
  );
  const all = hasProject ? files : { 'dbt_project.yml': 'name: shop', ...files };
  return compileEstate(treeOf(all), { ...SETTINGS, ...settings }, hooks);
}

export function assetOf(estate: Estate, name: string): Asset {
  const asset = estate.assets.find((each) => each.id === name) ?? estate.assets.find((each) => each.name === name);
  if (!asset) throw new Error(`No ${name} among ${estate.assets.map(({ id }) => id)}`);
  return asset;
}

/** With single spaces. */
export function sqlOf({ definition, problems }: Asset, branch: 'full' | 'incremental' = 'full') {
  if (definition.kind !== 'query') throw new Error(`Not a query: ${JSON.stringify(problems)}`);
  return definition[branch]?.sql.replace(/\s+/g, ' ').trim();
}

/** The model `m`, made of `template`. */
export async function model(template: string, files: Files = {}, settings: Partial<CompileSettings> = {}) {
  return assetOf(await compile({ 'models/m.sql': template, ...files }, settings), 'm');
}

/** What `template` prints. */
export async function print(template: string, files: Files = {}, settings: Partial<CompileSettings> = {}) {
  return sqlOf(await model(`/*${template}*/ select 1 as x`, files, settings))?.replace(
    /^\/\*\s*|\s*\*\/ select 1 as x$/g,
    '',
  );
}

export const codesOf = ({ problems }: Pick<Asset, 'problems'>) =>
  problems.map(({ severity, code }) => `${severity} ${code}`);

export const edgesOf = (edges: Asset['rowSources']) => edges.map(({ asset, column }) => `${asset}:${column}`).sort();

export const SOURCES = `
sources:
  - name: raw
    tables:
      - name: orders
        columns: [{ name: id }, { name: amount }]
      - name: events
`;
