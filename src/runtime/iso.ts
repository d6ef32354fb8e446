export const iso = (time: number): string => new Date(time).toISOString();

/** In UTC. */
export const isoDay = (time: number): string => iso(time).slice(0, 10);

/** A valid ISO time. Without an offset it is in UTC, where `Date.parse` would take this machine's zone. */
export const parseUtc = (time: string): number => Date.parse(/(Z|[+-]\d\d:\d\d)$/.test(time) ? time : `${time}Z`);
