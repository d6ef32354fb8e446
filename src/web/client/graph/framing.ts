import type { Box } from './layout.js';

const MARGIN = 44;
/** Below this, names cannot be read, so part of the graph is left out of view instead. */
const LEAST_ZOOM = 0.62;
const MOST_ZOOM = 1.1;

/** Centres all of `wanted` where it can be read, and else as much as fits around `anchor`. */
export function frame(wanted: readonly Box[], anchor: Box | undefined, screen: Pick<Box, 'width' | 'height'>) {
  const extent = (start: 'x' | 'y', size: 'width' | 'height') => ({
    low: Math.min(...wanted.map((box) => box[start])),
    high: Math.max(...wanted.map((box) => box[start] + box[size])),
    room: screen[size] - 2 * MARGIN,
    aim: anchor ? anchor[start] + anchor[size] / 2 : -Infinity,
  });
  const [across, down] = [extent('x', 'width'), extent('y', 'height')];
  const fitting = Math.min(...[across, down].map(({ low, high, room }) => room / (high - low)));
  const zoom = Math.max(LEAST_ZOOM, Math.min(MOST_ZOOM, fitting));
  const offset = ({ low, high, room, aim }: typeof across): number => {
    const half = room / zoom / 2;
    const centre = high - low <= 2 * half ? (low + high) / 2 : Math.max(low + half, Math.min(high - half, aim));
    return MARGIN + (half - centre) * zoom;
  };
  return { x: offset(across), y: offset(down), zoom };
}
