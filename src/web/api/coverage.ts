import type { Coverage } from '../../app/served/coverage-facts.js';

export type * from '../../app/served/coverage-facts.js';

/** `GET /coverage`. */
export type CoverageResponse = Coverage;
