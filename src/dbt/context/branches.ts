/** What a run under another target, engine, environment, var, flag or date might do differently. */
import type { Variable, VaryingSpan } from '../../estate/index.js';
import {
  type Arm,
  type Choice,
  Dict,
  Float,
  Namespace,
  type ValueOrigin,
  Tuple,
  typeName,
  type Value,
  ValueSet,
  type VarianceListener,
} from '../../jinja/index.js';
import { digest, digestOf } from '../cache/digest.js';
import type { Macro } from '../project/macros.js';
import type { RenderHost } from './host.js';
import { wordsIn } from './reach.js';
import { Relation, renderName } from './relation.js';

/** An arm of a node's own template. */
export interface Skipped {
  readonly line?: number;
  /** Digest of its code. */
  readonly arm: string;
  /** Digest of that and of the variables, macros and vars that it could read. */
  readonly digest: string;
  readonly words: string;
}

/** What one render did with its template's branches. One that it skipped, the node's other render may have taken. */
export interface BranchCoverage {
  readonly taken: readonly string[];
  readonly skipped: readonly Skipped[];
}

interface Visit {
  readonly line?: number;
  taken: boolean;
  varies: boolean;
  /** Digests of what it could read, each time that it was skipped. */
  readonly contexts: Set<string>;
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

/** Only a render makes origins, and it makes nothing but variables. */
export const variablesOf = (origins: readonly ValueOrigin[]) => origins as readonly Variable[];

/** Hears how one render used its varying values. */
export class Branches implements VarianceListener<Value> {
  readonly spans: VaryingSpan[] = [];
  private readonly visits = new Map<Arm, Visit>();
  /** Some projects test a large table of settings again and again, so each container is read once. */
  private readonly described = new WeakMap<object, string>();

  constructor(
    private readonly host: RenderHost,
    private readonly running: () => Macro | undefined,
  ) {}

  chose(choice: Choice<Value>): void {
    const macro = choice.file === this.host.source.file ? undefined : this.running();
    if (!macro) return this.choseInTemplate(choice);
    if (!choice.varies) return;
    if (!this.host.scope.editable.has(macro.packageName)) return this.host.varyWith(macro);
    choice.arms().forEach((arm, index) => {
      if (index === choice.taken) return;
      const made = digestOf(armDigest(arm), this.localsOf(arm, choice), this.host.reach(arm.words));
      this.host.vary({ name: `a branch of the macro \`${macro.name}\``, digest: made, counts: 'any' });
    });
  }

  computed(spelling: string, searched: readonly Value[]): void {
    if (!this.host.isInEditableCode()) return;
    const name = searched.length > 0 ? 'a lookup or comparison in Jinja' : 'a calculation in Jinja';
    const made = digestOf(
      spelling,
      searched.map((value) => this.describe(value)),
    );
    this.host.vary({ name, digest: made, counts: 'use' });
  }

  printed(start: number, end: number, origins: readonly ValueOrigin[]): void {
    this.spans.push({ start, end, variables: variablesOf(origins) });
  }

  coverage(): BranchCoverage {
    const visits = [...this.visits];
    return {
      taken: visits.filter(([, { taken }]) => taken).map(([arm]) => armDigest(arm)),
      skipped: visits
        .filter(([, { taken, varies }]) => varies && !taken)
        .map(([arm, { line, contexts }]) => ({
          line,
          arm: armDigest(arm),
          digest: digestOf(armDigest(arm), [...contexts], this.host.reach(arm.words)),
          words: wordsIn(`${arm.text} ${arm.words}`.toLowerCase()).join(' '),
        })),
    };
  }

  private choseInTemplate(choice: Choice<Value>): void {
    // A choice that is fixed here may vary in the node's other render, which must then know what this one took.
    if (!choice.varies && !this.host.findings.branches) return;
    choice.arms().forEach((arm, index) => {
      let visit = this.visits.get(arm);
      const line = choice.file ? arm.line : undefined;
      if (!visit) this.visits.set(arm, (visit = { line, taken: false, varies: false, contexts: new Set() }));
      visit.taken ||= index === choice.taken;
      visit.varies ||= choice.varies;
      if (choice.varies && !visit.taken)
        visit.contexts.add(digestOf(this.localsOf(arm, choice), choice.origins.map((origin) => origin.digest).sort()));
    });
  }

  private localsOf(arm: Arm, choice: Choice<Value>): string[] {
    return arm.names.map((name) => this.describe(choice.local(name) ?? null));
  }

  /** Never prints a host object: that could ask a question, or count as using a query's result. */
  private describe(value: Value): string {
    if (typeof value !== 'object' || value === null) return `${typeof value} ${value}`;
    if (value instanceof Float) return `float ${value.value}`;
    if (value instanceof Relation) return renderName(value.name, this.host.dialect);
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
export function neverTaken(...renders: readonly (BranchCoverage | undefined)[]): Skipped[] {
  const taken = new Set(renders.flatMap((render) => render?.taken ?? []));
  return renders.flatMap((render) => render?.skipped ?? []).filter(({ arm }) => !taken.has(arm));
}
