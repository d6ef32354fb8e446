/** One way through an `if` or a `for`, with the tests that lead there. */
export interface Arm {
  readonly line: number;
  /** Equal for arms that differ only in layout and Jinja comments. */
  readonly spelling: string;
  readonly names: readonly string[];
  /** Its names, attributes and strings: all that could name a macro or a var. */
  readonly words: string;
}

/** An `if` or a `for` that has just chosen its way. */
export interface Choice<Value> {
  readonly file: string;
  /** Whether another run might have chosen otherwise. */
  readonly varies: boolean;
  /** An index into `arms`; -1 for a loop that makes no pass. */
  readonly taken: number;
  arms(): readonly Arm[];
  /** What a variable holds at this point; undefined for a global. */
  local(name: string): Value | undefined;
}

/**
 * Follows the values that another run might see differently. The host calls `note` when it hands one out. A variable
 * or parameter that is set by a statement that read one is then such a value too.
 */
export class Variance<Value> {
  /** How many have been read. */
  reads = 0;
  /** `reads` when the running statement began. */
  settled = 0;

  constructor(readonly onChoice?: (choice: Choice<Value>) => void) {}

  note(): void {
    this.reads++;
  }

  get inStatement(): boolean {
    return this.reads > this.settled;
  }
}
