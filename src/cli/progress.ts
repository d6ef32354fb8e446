import { readVariables, VARIABLES } from '../environment/index.js';
import type { AnalysisProgress } from '../sandbox/protocol.js';

interface ProgressLine {
  readonly update: (progress: AnalysisProgress) => void;
  readonly clear: () => void;
}

const REDRAW_MS = 100;
const ERASE_LINE = '\r\x1b[K';

/** One line that redraws itself. It stays silent off a terminal. */
export function progressLine(stream: Pick<NodeJS.WriteStream, 'isTTY' | 'write'>): ProgressLine {
  const enabled = stream.isTTY && readVariables(VARIABLES.terminal).TERM !== 'dumb';
  let drawnAt = -Infinity;
  return {
    update({ side, stage, done, total }) {
      if (!enabled || performance.now() - drawnAt < REDRAW_MS) return;
      drawnAt = performance.now();
      stream.write(`${ERASE_LINE}${stage} ${done}/${total}${side === 'base' ? ' (merge base)' : ''}`);
    },
    clear() {
      if (drawnAt > -Infinity) stream.write(ERASE_LINE);
    },
  };
}
