export { renderLineage } from './lineage.js';
export { renderNotice, type Notice } from './notice.js';
export { COMMENT_MARKER, renderCheck, renderComment, renderTerminal, type CheckOutput } from './report.js';
export type { ReportContext } from './subject.js';
