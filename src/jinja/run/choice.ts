import type { Arm, ValueOrigin } from '../variance.js';
import type { Frame } from './frame.js';
import type { Scope } from './scope.js';

export type Chose = (frame: Frame, taken: number, varies: boolean, origins: readonly ValueOrigin[]) => void;

/** Tells the host of a choice. Most are of no interest to it, so the arms are made only if it asks. */
export function compileChoice(scope: Scope, makeArms: () => readonly Arm[]): Chose {
  let made: readonly Arm[] | undefined;
  const arms = () => (made ??= makeArms());
  return (frame, taken, varies, origins) =>
    frame.runtime.variance.listener?.chose({
      file: scope.file,
      varies,
      origins,
      taken,
      arms,
      local: (name) => scope.peek(name, frame),
    });
}
