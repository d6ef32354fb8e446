import { dateParts } from '../../report/date-parts.js';
import { MINUTE } from '../../runtime/durations.js';

type Time = number | string;

export function shortDay(time: Time): string {
  const { day, month } = dateParts(time, 'UTC');
  return `${day} ${month}`;
}

export function fullDay(time: Time): string {
  const { day, month, year } = dateParts(time, 'UTC');
  return `${day} ${month} ${year}`;
}

/** Without a time zone it is in UTC, and says so. */
export function moment(time: Time, timeZone?: string): string {
  const { weekday, day, month, year, hour, minute } = dateParts(time, timeZone ?? 'UTC');
  return `${weekday} ${day} ${month} ${year}, ${hour}:${minute}${timeZone === undefined ? ' UTC' : ''}`;
}

const RELATIVE = new Intl.RelativeTimeFormat('en');

export function ago(time: number, now: number): string {
  const minutes = Math.round((now - time) / MINUTE);
  if (minutes < -1 || minutes > 60 * 24 * 45) return fullDay(time);
  if (minutes < 2) return 'just now';
  if (minutes < 90) return RELATIVE.format(-minutes, 'minute');
  const hours = Math.round(minutes / 60);
  return hours < 36 ? RELATIVE.format(-hours, 'hour') : RELATIVE.format(-Math.round(hours / 24), 'day');
}
