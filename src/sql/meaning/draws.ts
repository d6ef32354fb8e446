import type { UnrepeatableCall } from '../functions.js';
import type { CallTerm } from '../plan.js';
import type { Symbols } from './symbols.js';

/** Names each evaluation of an unrepeatable call in one statement, so that no two of them are taken for one. */
export class Draws {
  private readonly alike = new Map<string, CallTerm[]>();
  private readonly calls = new Map<string, UnrepeatableCall>();

  constructor(private readonly symbols: Symbols) {}

  /** Only calls with the same `surroundings` are told apart by number, so a new call elsewhere renames none. */
  of(term: CallTerm, call: UnrepeatableCall, surroundings: readonly string[]): string {
    const site = this.symbols.atom(`site ${call.name}`, surroundings);
    const terms = this.alike.get(site) ?? [];
    if (!terms.includes(term)) terms.push(term);
    this.alike.set(site, terms);
    return this.noted(this.symbols.draw(String(terms.indexOf(term)), [site]), call);
  }

  /** The clock is read once in a statement, wherever it is asked for. */
  ofClock(call: UnrepeatableCall): string {
    return this.noted(this.symbols.draw(call.name, []), call);
  }

  private noted(id: string, call: UnrepeatableCall): string {
    this.calls.set(id, call);
    return id;
  }

  /** The calls on which `id` depends. */
  within(id: string): UnrepeatableCall[] {
    const found = new Map<string, UnrepeatableCall>();
    for (const [draw, call] of this.calls) {
      if (!found.has(call.name) && this.symbols.mentions(id, draw)) found.set(call.name, call);
    }
    return [...found.values()];
  }
}
