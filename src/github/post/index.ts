export { readRun } from './environment.js';
export { postImpact, type PostedReport } from './post.js';
