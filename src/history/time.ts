import { z } from 'zod';
import { parseUtc } from '../runtime/iso.js';

const DAY = z.iso.date();
const MOMENT = z.iso.datetime({ offset: true, local: true });

/** A day means its end. Without an offset a time is in UTC, like every time that is shown. */
export function timeOf(text: string): number | undefined {
  const iso = text
    .trim()
    .toUpperCase()
    .replace(/ ?UTC$/, '')
    .replace(' ', 'T');
  if (DAY.safeParse(iso).success) return Date.parse(`${iso}T23:59:59.999Z`);
  if (!MOMENT.safeParse(iso).success) return undefined;
  return parseUtc(iso);
}
