export const iso = (time: number): string => new Date(time).toISOString();

/** In UTC. */
export const isoDay = (time: number): string => iso(time).slice(0, 10);
