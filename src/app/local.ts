// The use cases of a checkout. The CLI enters here, which spares it loading the server's database and queue.
export { checkoutImpact } from './impact.js';
export { checkoutLineage } from './lineage.js';
export { selectAssets } from './select.js';
