import { DateTime } from 'luxon';

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;
export const WEEK = 7 * DAY;

export const iso = (time: number): string => new Date(time).toISOString();

export const zoned = (time: number, zone: string): DateTime => DateTime.fromMillis(time, { zone, locale: 'en-US' });

export const dayIn = (time: number, zone: string): string => zoned(time, zone).toFormat('ccc d LLL yyyy');
export const momentIn = (time: number, zone: string): string => zoned(time, zone).toFormat("ccc d LLL 'at' HH:mm");
export const weekdayIn = (time: number, zone: string): string => zoned(time, zone).toFormat('cccc');

/** Undefined when it is not an ISO day or time. */
export function timeOf(text: string, zone: string, ofDay: 'start' | 'end'): number | undefined {
  const time = DateTime.fromISO(text, { zone });
  if (!/^\d{4}-\d\d-\d\d/.test(text) || !time.isValid) return undefined;
  return (ofDay === 'end' && !text.includes('T') ? time.endOf('day') : time).toMillis();
}
