export { describeAsset } from './detail.js';
export { jobHistory, listJobs } from './jobs.js';
export { neighbourhood } from './neighbourhood.js';
export { search } from './search.js';
export type * from './shapes.js';
export { summariseEstate } from './summary.js';
export { NotInEstate, openView, type View } from './view.js';
