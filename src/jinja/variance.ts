import { charge } from './budget.js';

/** One way through an `if` or a `for`, with the tests that lead there. */
export interface Arm {
  readonly line: number;
  /** Equal for arms that differ only in layout and Jinja comments. */
  readonly spelling: string;
  readonly names: readonly string[];
  /** Its names, attributes and strings: all that could name a macro or a var. */
  readonly words: string;
  /** What it writes outside tags. */
  readonly text: string;
}

/** Something that a varying value was made from. The host makes these, and only their digests matter here. */
export interface ValueOrigin {
  readonly digest: string;
}

/** An `if` or a `for` that has just chosen its way. */
export interface Choice<Value> {
  readonly file: string;
  /** Whether another run might have chosen otherwise. */
  readonly varies: boolean;
  /** What its tests were made from. */
  readonly origins: readonly ValueOrigin[];
  /** An index into `arms`; -1 for a loop that makes no pass. */
  readonly taken: number;
  arms(): readonly Arm[];
  /** What a variable holds at this point; undefined for a global. */
  local(name: string): Value | undefined;
}

export interface VarianceListener<Value> {
  chose(choice: Choice<Value>): void;
  /** An operation took a varying value. `searched` holds what it was looked up in or compared with. */
  computed(spelling: string, searched: readonly Value[]): void;
  /** A statement of the outermost template wrote the output between these offsets, from varying values. */
  printed(start: number, end: number, origins: readonly ValueOrigin[]): void;
}

const NO_ORIGINS: readonly ValueOrigin[] = [];

/**
 * Follows the values that another run might see differently. The host calls `note` when it hands one out. A variable
 * or parameter that is set by a statement that read one is then such a value too.
 */
export class Variance<Value> {
  /** How many have been read. */
  reads = 0;
  /** `reads` and `mark` when the running statement began. */
  settled = 0;
  settledMark = 0;
  private readonly trail: (readonly ValueOrigin[])[] = [];

  constructor(readonly listener?: VarianceListener<Value>) {}

  note(origins = NO_ORIGINS): void {
    this.reads++;
    if (origins.length > 0) this.trail.push(origins);
  }

  get inStatement(): boolean {
    return this.reads > this.settled;
  }

  /** A place in the trail of origins, for `since`. */
  get mark(): number {
    return this.trail.length;
  }

  /** The distinct origins of all that was read after `mark`. */
  since(mark: number): readonly ValueOrigin[] {
    if (this.trail.length - mark < 2) return this.trail[mark] ?? NO_ORIGINS;
    const found = new Map<string, ValueOrigin>();
    charge(this.trail.length - mark);
    for (const origins of new Set(this.trail.slice(mark))) {
      charge(origins.length);
      for (const origin of origins) found.set(origin.digest, origin);
    }
    return [...found.values()];
  }
}
