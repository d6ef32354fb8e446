export type * from './analysis.js';
export { DIALECTS } from './analysis.js';
export { analyseQuery, columnsInExpression, tablesInQuery } from './analyse.js';
export { columnKey, displayName, relationKey, splitName } from './names.js';
export { normaliseSql, stringLiterals, tokensOf } from './normalise.js';
export type { Token } from './tokenise.js';
export * from './meaning/index.js';
export { columnsRead, querySteps, type Step } from './steps.js';
export { statementKey } from './statement-key.js';
