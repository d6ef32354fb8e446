import type { CheckKind } from '../ask/index.js';

export const CHECK_TITLES: Record<CheckKind, string> = {
  'missed-load': 'Missed load',
  'missed-build': 'Missed build',
  'partial-load': 'Partial load',
  'schema-change': 'Schema change',
  'fan-out': 'Fan-out',
  'definition-change': 'Definition change',
  logs: 'Logs',
};
