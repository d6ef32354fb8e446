export type * from './impact.js';
export { type Edit, editOf, editsRows, type Snippet } from './edit.js';
export { VERDICTS } from './impact.js';
export { unaffected } from './outline.js';
export { compareEstates, namespacesOf, verdictOf } from './compare.js';
export { type OwnChange, type OwnChanges, ownChanges } from './own-changes.js';
export type * from './cost.js';
export { jobChanges } from './job-changes.js';
export { targetName } from './statements.js';
