import { charge } from '../budget.js';
import { fail } from '../errors.js';
import type { AssignTarget } from '../syntax/tree.js';
import { iterate } from '../values/collections.js';
import { Namespace, type Value } from '../values/value.js';
import type { Frame } from './frame.js';
import type { Scope } from './scope.js';

export type Assign = (frame: Frame, value: Value) => void;

export function compileTarget(target: AssignTarget, scope: Scope): Assign {
  switch (target.kind) {
    case 'name': {
      const slot = scope.declare(target.name);
      return (frame, value) => {
        frame.slots[slot] = value;
      };
    }
    case 'attribute': {
      const owner = scope.reader(target.owner);
      return (frame, value) => {
        const namespace = owner(frame);
        if (!(namespace instanceof Namespace))
          fail(`Cannot set '${target.name}': '${target.owner}' is not a namespace()`);
        namespace.attributes.set(target.name, value);
      };
    }
    case 'unpack': {
      const parts = target.targets.map((part) => compileTarget(part, scope));
      return (frame, value) => {
        const items = iterate(value);
        charge(parts.length);
        if (items.length !== parts.length) fail(`Expected ${parts.length} values to unpack, got ${items.length}`);
        parts.forEach((assign, index) => assign(frame, items[index] ?? null));
      };
    }
  }
}
