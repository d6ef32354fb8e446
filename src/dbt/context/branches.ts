/** The branches that a run under another target, environment, flag or date might take. */
import {
  type Arm,
  type Choice,
  Dict,
  Float,
  Namespace,
  Tuple,
  typeName,
  type Value,
  ValueSet,
} from '../../jinja/index.js';
import { digest, digestOf } from '../cache/digest.js';
import { Relation, renderName } from './relation.js';
import type { DialectName } from '../../sql/index.js';

/** The line of the node's own file, or else the macro that holds it. */
export interface Place {
  readonly line?: number;
  readonly macro?: string;
}

export interface Skipped extends Place {
  /** Digest of its code. */
  readonly arm: string;
  /** Digest of that and of the variables, macros and vars that it could read. */
  readonly digest: string;
}

/** What one render did with its branches. One that it skipped, the node's other render may have taken. */
export interface Coverage {
  readonly taken: readonly string[];
  readonly skipped: readonly Skipped[];
}

interface Visit {
  readonly place: Place;
  taken: boolean;
  varies: boolean;
  /** Digests of its variables, each time that it was skipped. */
  readonly locals: Set<string>;
}

const armDigests = new WeakMap<Arm, string>();

function armDigest(arm: Arm): string {
  let known = armDigests.get(arm);
  if (known === undefined) armDigests.set(arm, (known = digest(arm.spelling)));
  return known;
}

function partsOf(value: Value): readonly Value[] | undefined {
  if (Array.isArray(value)) return value;
  if (value instanceof Tuple) return value.items;
  if (value instanceof Dict) return value.entries().flat();
  if (value instanceof ValueSet) return value.members.keys();
  return value instanceof Namespace ? [...value.attributes].flat() : undefined;
}

export class Branches {
  private readonly visits = new Map<Arm, Visit>();
  /** Some projects test a large table of settings again and again, so each container is read once. */
  private readonly described = new WeakMap<object, string>();

  constructor(private readonly dialect: DialectName) {}

  record(choice: Choice<Value>, placeOf: (arm: Arm) => Place): void {
    choice.arms().forEach((arm, index) => {
      const visit = this.visitOf(arm, placeOf(arm));
      visit.taken ||= index === choice.taken;
      visit.varies ||= choice.varies;
      if (choice.varies && !visit.taken)
        visit.locals.add(digestOf(arm.names.map((name) => this.describe(choice.local(name) ?? null))));
    });
  }

  /** Adds what a macro call met. */
  include(call: Branches): void {
    for (const [arm, { place, taken, varies, locals }] of call.visits) {
      const visit = this.visitOf(arm, place);
      visit.taken ||= taken;
      visit.varies ||= varies;
      for (const local of locals) visit.locals.add(local);
    }
  }

  /** `reach` digests the macros and vars that some words could lead to. */
  coverage(reach: (words: string) => string): Coverage {
    const visits = [...this.visits];
    return {
      taken: visits.filter(([, { taken }]) => taken).map(([arm]) => armDigest(arm)),
      skipped: visits
        .filter(([, { taken, varies }]) => varies && !taken)
        .map(([arm, { place, locals }]) => ({
          ...place,
          arm: armDigest(arm),
          digest: digestOf(armDigest(arm), [...locals], reach(arm.words)),
        })),
    };
  }

  private visitOf(arm: Arm, place: Place): Visit {
    let visit = this.visits.get(arm);
    if (!visit) this.visits.set(arm, (visit = { place, taken: false, varies: false, locals: new Set() }));
    return visit;
  }

  /** Never prints a host object: that could ask a question, or count as using a query's result. */
  private describe(value: Value): string {
    if (typeof value !== 'object' || value === null) return `${typeof value} ${value}`;
    if (value instanceof Float) return `float ${value.value}`;
    if (value instanceof Relation) return renderName(value.name, this.dialect);
    let text = this.described.get(value);
    if (text === undefined) {
      // Until it is done, so that a list which holds itself ends.
      this.described.set(value, '');
      text = digestOf(
        typeName(value),
        partsOf(value)?.map((part) => this.describe(part)),
      );
      this.described.set(value, text);
    }
    return text;
  }
}

/** The branches that none of a node's renders took. */
export function neverTaken(...renders: readonly (Coverage | undefined)[]): Skipped[] {
  const taken = new Set(renders.flatMap((render) => render?.taken ?? []));
  return renders.flatMap((render) => render?.skipped ?? []).filter(({ arm }) => !taken.has(arm));
}
