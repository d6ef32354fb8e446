export interface Limits {
  /** How long the work on one file may take. */
  readonly fileSeconds: number;
  /** How long one analysis may take, retries included. */
  readonly totalSeconds: number;
  readonly heapMegabytes: number;
}

export const LIMITS: Limits = { fileSeconds: 4, totalSeconds: 600, heapMegabytes: 2048 };
