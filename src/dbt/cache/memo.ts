/** Carries results from one revision to the next, so that the work follows the change and not the project. */
import { digest } from './digest.js';

/** Something that a piece of work learnt from the rest of the revision. */
export interface Dependency {
  readonly topic: string;
  readonly subject: string;
  readonly answer: string;
}

export interface Topic {
  answer(subject: string): string;
  /** While this stays the same, so do all of its answers. */
  readonly epoch?: string;
  /** Its answers come as the assets are built, so they cannot be checked ahead. */
  readonly isOrdered?: boolean;
}

export interface MemoEntry<T = unknown> {
  /** Stands for all that the work read without noting it. */
  readonly inputs: string;
  readonly dependencies: readonly Dependency[];
  /** Plain JSON. */
  readonly value: T;
}

/** All the results of one revision. Those of any revision are safe to start from. */
export interface Results {
  readonly entries: ReadonlyMap<string, MemoEntry>;
  readonly epochs: ReadonlyMap<string, string>;
}

const NONE: readonly Dependency[] = [];

const NO_RESULTS: Results = { entries: new Map(), epochs: new Map() };

/** Hears what the work in progress depends on. */
export class Tracer {
  /** Absent outside such work. */
  noted: Set<Dependency> | undefined;
  readonly topics = new Map<string, Topic & { readonly known: Map<string, Dependency> }>();

  define(name: string, topic: Topic): void {
    this.topics.set(name, { ...topic, known: new Map() });
  }

  /** `answer` saves asking the topic, where the caller has it. */
  note(topic: string, subject = '', answer?: string): void {
    if (!this.noted) return;
    const known = this.topics.get(topic)?.known;
    answer ??= this.answer(topic, subject);
    if (!known || answer === undefined) throw new Error(`The topic ${topic} is not defined.`);
    let dependency = known.get(subject);
    if (dependency?.answer !== answer) known.set(subject, (dependency = { topic, subject, answer }));
    this.noted.add(dependency);
  }

  answer(topic: string, subject: string): string | undefined {
    return this.unheard(() => this.topics.get(topic)?.answer(subject));
  }

  /** For work whose whole outcome the caller notes. */
  unheard<T>(work: () => T): T {
    const { noted } = this;
    this.noted = undefined;
    try {
      return work();
    } finally {
      this.noted = noted;
    }
  }
}

/** Does each piece of work, unless an earlier revision did it with the same inputs and got the same answers. */
export class Memo {
  /** How many pieces of work were done afresh. */
  redone = 0;
  private readonly checked = new Map<Dependency, boolean>();
  private readonly entries = new Map<string, MemoEntry>();

  constructor(
    readonly tracer: Tracer,
    private readonly earlier: Results = NO_RESULTS,
  ) {}

  get results(): Results {
    const epochs = [...this.tracer.topics].flatMap(([name, { epoch }]) => (epoch ? [[name, epoch] as const] : []));
    return { entries: this.entries, epochs: new Map(epochs) };
  }

  /** Whether the work is certain to be done again, so that its files are worth reading ahead. */
  isStale(key: string, inputs: string): boolean {
    const entry = this.earlier.entries.get(key);
    const isOrdered = ({ topic }: Dependency) => this.tracer.topics.get(topic)?.isOrdered === true;
    return entry?.inputs !== inputs || !entry.dependencies.every((each) => isOrdered(each) || this.holds(each));
  }

  /** Pieces of work must not overlap. A key may be used again, as by a second attempt. */
  async run<T>(key: string, inputs: string, work: () => T | Promise<T>): Promise<MemoEntry<T>> {
    let unused = key;
    for (let use = 2; this.entries.has(unused); use++) unused = `${key}\0${use}`;
    let entry = this.earlier.entries.get(unused) as MemoEntry<T> | undefined;
    if (entry?.inputs !== inputs || !entry.dependencies.every(this.holds)) {
      this.redone++;
      const noted = (this.tracer.noted = new Set());
      try {
        const value = await work();
        // A spread leaves room to grow, in each of 100,000 lists.
        entry = { inputs, dependencies: noted.size > 0 ? [...noted].slice() : NONE, value };
      } finally {
        this.tracer.noted = undefined;
      }
    }
    this.entries.set(unused, entry);
    return entry;
  }

  /** Within a piece of work: a digest of all that it has learnt so far. */
  stamp(inputs: string): string {
    let text = inputs;
    for (const { topic, subject, answer } of this.tracer.noted ?? []) text += `\0${topic}\0${subject}\0${answer}`;
    return digest(text);
  }

  private readonly holds = (dependency: Dependency): boolean => {
    const { topic, subject, answer } = dependency;
    const current = this.tracer.topics.get(topic);
    if (current?.epoch !== undefined && current.epoch === this.earlier.epochs.get(topic)) return true;
    if (!current || current.isOrdered) return current?.answer(subject) === answer;
    // Many pieces of work share a dependency.
    let holds = this.checked.get(dependency);
    if (holds === undefined) this.checked.set(dependency, (holds = current.answer(subject) === answer));
    return holds;
  };
}
