export { readRun } from './environment.js';
export { postImpact, type Report } from './post.js';
