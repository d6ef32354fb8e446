import { statSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** Git's own upkeep moves every other time in a mirror. */
const markerIn = (mirror: string): string => path.join(mirror, 'last-used');

export const mirrorsIn = (dataDir: string): string => path.resolve(dataDir, 'mirrors');

/** Keeps a mirror from being pruned. Call it in the same tick that found the mirror, and pruning cannot come between. */
export function markUsed(mirror: string): void {
  writeFileSync(markerIn(mirror), '');
}

/** Undefined for a mirror that an earlier release made, and that has not been used since. */
export const lastUsed = (mirror: string): number | undefined =>
  statSync(markerIn(mirror), { throwIfNoEntry: false })?.mtimeMs;
