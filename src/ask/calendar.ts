import { DateTime } from 'luxon';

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
