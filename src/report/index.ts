export { type Annotation, annotations } from './annotations.js';
export { renderLineage } from './lineage.js';
export { renderNotice, type Notice } from './notice.js';
export { COMMENT_MARKER, renderCheck, renderComment, renderTerminal, type CheckOutput } from './report.js';
export type { Overlap, ReportContext } from './subject.js';
export { renderSuggestion } from './suggestion.js';
export { renderAsOf, renderIndexed, renderVersionDiff, renderVersions, sqlDiffs } from './versions.js';
export { withActuals } from './actuals.js';
export { renderModelRuntime } from './model-runtime.js';
