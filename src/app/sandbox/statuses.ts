import type { Status } from './protocol.js';

const INTERVAL_MS = 50;

function addsLittle(status: Status, last: Status | undefined): boolean {
  switch (status.kind) {
    case 'progress':
      // The last one of a stage is needed: it ends the deadline of the stage's last file.
      return status.done < status.total;
    case 'work':
      return last?.kind === 'work' && last.file === status.file && last.side === status.side;
    case 'between':
      return last?.kind === 'between';
  }
}

/** Each status wakes the supervisor, and there are several to a model, so those that add little are spaced out. */
export function thinned(send: (status: Status) => void): (status: Status) => void {
  let last: Status | undefined;
  let sentAt = -Infinity;
  return (status) => {
    if (performance.now() - sentAt < INTERVAL_MS && addsLittle(status, last)) return;
    [last, sentAt] = [status, performance.now()];
    send(status);
  };
}
