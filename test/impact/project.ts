import { createHash } from 'node:crypto';
import { compileEstate, compileSide, productionOf } from '../../src/dbt/index.js';
import { compareEstates } from '../../src/impact/index.js';
import { dialectOfAdapter } from '../../src/sql/index.js';

export const LIBRARY = {
  'dbt_project.yml': 'name: library\nvars:\n  late_days: 14\n',
  'seeds/raw_loans.csv': 'loan_id,member_id,days,fine,waived\n1,1,3,0,0\n2,2,20,6,1\n',
  'seeds/members.csv': 'member_id,branch\n1,north\n2,south\n',
  'macros/vat.sql': '{% macro vat(amount) %}{{ amount }} * 1.2{% endmacro %}',
  'models/stg_loans.sql': "select\n  loan_id,\n  member_id,\n  days,\n  fine\nfrom {{ ref('raw_loans') }}",
  'models/loans.sql': "select * from {{ ref('stg_loans') }}",
  'models/income.sql': "select member_id, {{ vat('sum(fine)') }} as gross from {{ ref('loans') }} group by 1",
  'models/late.sql': "select loan_id from {{ ref('loans') }} where days > {{ var('late_days') }}",
};

/** `stg_loans` with one piece of its text replaced. */
export const staging = (from, to) => ({ 'models/stg_loans.sql': LIBRARY['models/stg_loans.sql'].replace(from, to) });

function inputsOf(files, type = 'snowflake') {
  const texts = new Map(Object.entries(files).filter(([, text]) => text !== null));
  const ids = new Map([...texts].map(([path, text]) => [path, createHash('sha1').update(text).digest('hex')]));
  const tree = { files: ids, read: async (paths) => new Map(paths.map((path) => [path, texts.get(path)])) };
  const target = { name: 'prod', database: 'db', schema: 'main', type };
  return [tree, { dirs: ['.'], dialect: dialectOfAdapter(type), target, vars: {}, env: {} }];
}

export const estateOf = (files, dialect) => compileEstate(...inputsOf(files, dialect));

/** The impact of `change` on the library with `extra` files. Null deletes a file. */
export async function impactOf(change, extra = {}, dialect) {
  const side = (files) => {
    const [tree, settings] = inputsOf({ ...LIBRARY, ...extra, ...files }, dialect);
    return compileSide({ tree, settings });
  };
  const [base, head] = [await side({}), await side(change)];
  return compareEstates(base.compilation.estate, head.compilation.estate, await productionOf(base, head));
}

/** Each model's effect in a few words: `rows`, `~changed`, `+added`, `-removed`. */
export function summary({ models }) {
  return Object.fromEntries(
    models.map((model) => [
      model.name,
      [
        ...['fails', 'unknown', 'rows'].filter((flag) => model[flag]),
        ...(model.rows ? [] : model.values.map((column) => `~${column}`)),
        ...model.added.map((column) => `+${column}`),
        ...model.removed.map((column) => `-${column}`),
      ].join(' '),
    ]),
  );
}

export const named = (items, name) => items.find((item) => item.name === name);
