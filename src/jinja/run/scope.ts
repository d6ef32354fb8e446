import { charge } from '../budget.js';
import { GLOBALS } from '../library/globals.js';
import type { Body, AssignTarget } from '../syntax/tree.js';
import { Undefined, type Value } from '../values/value.js';
import type { Evaluate, Frame } from './frame.js';

/** The slots of one template or macro, shared by all the scopes in it. */
interface Layout {
  slotCount: number;
}

type Use = 'read' | 'set' | 'parameter';

export function targetNames(target: AssignTarget): string[] {
  if (target.kind === 'unpack') return target.targets.flatMap(targetNames);
  return target.kind === 'name' ? [target.name] : [];
}

/**
 * The names that one block sets, at compile time. As in Jinja, `if` opens no scope, each pass of a loop starts
 * afresh, and a name reads as the outer one until the block has set it.
 */
export class Scope {
  private readonly slots = new Map<string, number>();
  private readonly firstUses = new Map<string, Use>();
  /** How many `if` blocks enclose the statement being compiled. */
  branchDepth = 0;

  private constructor(
    readonly file: string,
    readonly layout: Layout,
    private readonly parent: Scope | undefined,
  ) {}

  static root(file: string): Scope {
    return new Scope(file, { slotCount: 0 }, undefined);
  }

  /** A scope whose variables live in this one's frame. */
  block(): Scope {
    return new Scope(this.file, this.layout, this);
  }

  /** A scope with a frame of its own for each call. */
  function(): Scope {
    return new Scope(this.file, { slotCount: 0 }, this);
  }

  declare(name: string): number {
    const slot = this.slots.get(name) ?? this.layout.slotCount++;
    this.slots.set(name, slot);
    return slot;
  }

  /** Declares what a body sets before it is compiled, as a macro may read a name that is set below it. */
  declareAll(body: Body): void {
    for (const statement of body) {
      if (statement.kind === 'set' || statement.kind === 'set-block') {
        for (const name of targetNames(statement.target)) this.declare(name);
      } else if (statement.kind === 'macro') this.declare(statement.macro.name);
      else if (statement.kind === 'if') {
        for (const branch of statement.branches) this.declareAll(branch.body);
        this.declareAll(statement.otherwise);
      }
    }
  }

  /** Unsets this scope's variables, for when the block is entered again. */
  clearer(): (frame: Frame) => void {
    const slots = [...this.slots.values()];
    const cost = 1 + (slots.length >>> 3);
    return (frame) => {
      charge(cost);
      for (const slot of slots) frame.slots[slot] = undefined;
    };
  }

  /** Call in the order that the uses run. A name set under an `if` may keep its outer value, like one that is read. */
  noteUse(name: string, use: Use): void {
    if (!this.firstUses.has(name)) this.firstUses.set(name, this.branchDepth > 0 ? 'read' : use);
  }

  reader(name: string): Evaluate {
    this.noteUse(name, 'read');
    return this.readerFrom(name, 0);
  }

  /** A variable's value, without counting as a use of it. */
  peek(name: string, frame: Frame | undefined): Value | undefined {
    const { parent } = this;
    const slot = this.slots.get(name);
    const value = slot === undefined ? undefined : frame?.slots[slot];
    return value === undefined ? parent?.peek(name, parent.layout === this.layout ? frame : frame?.parent) : value;
  }

  /** Jinja never looks for a global of a name that the block sets before reading, even from a nested block. */
  private hidesOuter(name: string): boolean {
    const use = this.firstUses.get(name);
    return use === 'parameter' || (use === 'set' && !this.parent?.mentions(name));
  }

  private mentions(name: string): boolean {
    return this.slots.has(name) || this.firstUses.has(name) || (this.parent?.mentions(name) ?? false);
  }

  private readerFrom(name: string, hops: number): Evaluate {
    const { parent } = this;
    const outer = parent
      ? parent.readerFrom(name, parent.layout === this.layout ? hops : hops + 1)
      : globalReader(name, this.file);
    const slot = this.slots.get(name);
    if (slot === undefined) return outer;
    const unset: Evaluate = (frame) => (this.hidesOuter(name) ? new Undefined(name) : outer(frame));
    if (hops === 0) {
      return (frame) => {
        const origins = frame.varying?.get(name);
        if (origins) frame.runtime.variance.note(origins);
        const value = frame.slots[slot];
        return value === undefined ? unset(frame) : value;
      };
    }
    return (frame) => {
      let owner: Frame | undefined = frame;
      for (let hop = 0; hop < hops; hop++) owner = owner?.parent;
      const origins = owner?.varying?.get(name);
      if (origins) frame.runtime.variance.note(origins);
      const value = owner?.slots[slot];
      return value === undefined ? unset(frame) : value;
    };
  }
}

function globalReader(name: string, file: string): Evaluate {
  const fallback = GLOBALS.get(name) ?? new Undefined(name);
  return (frame) => {
    const value = frame.runtime.global(name, file);
    return value === undefined ? fallback : value;
  };
}
