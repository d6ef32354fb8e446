const PURE = ['jinja', 'sql', 'estate', 'dbt', 'impact', 'runtime', 'ask', 'report'];
const OUTSIDE = ['git', 'store', 'packages', 'connectors'];

/** Each folder of `src/` and the folders it may import. docs/architecture.md draws the same order. */
const MAY_IMPORT = {
  secrets: [],
  jinja: [],
  sql: [],
  estate: ['sql'],
  dbt: ['jinja', 'sql', 'estate'],
  impact: ['sql', 'estate'],
  runtime: ['sql', 'estate', 'impact'],
  ask: ['estate', 'impact', 'runtime'],
  report: ['estate', 'impact', 'runtime', 'ask'],
  connectors: ['sql', 'estate', 'runtime', 'ask', 'secrets'],
  git: ['secrets'],
  store: ['estate', 'impact', 'runtime'],
  packages: ['git'],
  app: [...PURE, ...OUTSIDE, 'secrets'],
  github: ['app', 'report', 'ask', 'impact', 'runtime', 'estate', 'secrets'],
  slack: ['app', 'report', 'ask', 'secrets'],
  mcp: ['app', 'report', 'ask', 'secrets'],
  web: ['app', 'report', 'ask', 'impact', 'runtime', 'estate', 'secrets'],
  cli: ['app', 'report', 'ask', 'impact', 'runtime', 'estate', 'secrets'],
};

module.exports = {
  forbidden: [
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    { name: 'resolvable', severity: 'error', from: {}, to: { couldNotResolve: true } },
    {
      name: 'known-folder',
      severity: 'error',
      from: { path: '^src/', pathNot: `^src/(${Object.keys(MAY_IMPORT).join('|')})/` },
      to: {},
    },
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
      name: `direction-${folder}`,
      severity: 'error',
      // These commands start other surfaces, or speak through them.
      from: { path: `^src/${folder}/`, pathNot: '^src/cli/commands/(serve|mcp|ui|impact|setup|doctor)\\.ts$' },
      to: { path: '^src/', pathNot: `^src/(${[folder, ...allowed].join('|')})/` },
    })),
    {
      name: 'values-in-values-out',
      severity: 'error',
      from: { path: `^src/(${PURE.join('|')})/`, pathNot: '^src/report/templates\\.ts$' },
      to: { dependencyTypes: ['core'], pathNot: '^(node:)?(crypto|path|util)' },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
