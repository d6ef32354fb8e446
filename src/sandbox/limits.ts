export interface Limits {
  /** CPU time for one piece of work on a file. Well above what the counted budgets allow, so that they decide first. */
  readonly fileCpuSeconds: number;
  /** CPU time for one analysis, retries included. */
  readonly totalCpuSeconds: number;
  /** How long, by the clock, a process may get nothing done before it is replaced. */
  readonly stallSeconds: number;
  /** The same, while it waits for files to be read. */
  readonly readSeconds: number;
  readonly heapMegabytes: number;
}

export const LIMITS: Limits = {
  fileCpuSeconds: 10,
  totalCpuSeconds: 600,
  stallSeconds: 60,
  readSeconds: 600,
  heapMegabytes: 2048,
};
