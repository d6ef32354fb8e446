import { asLimit, overLimit } from './errors.js';

export interface Limits {
  /** Work in one session. A statement is a step; an operation on a large value costs in proportion to it. */
  readonly steps: number;
  /** Characters written by one template, macro call or block. */
  readonly outputSize: number;
  /** Characters in a string, or items in a collection. */
  readonly valueSize: number;
  /** Macro calls in progress at once. */
  readonly callDepth: number;
}

export const DEFAULT_LIMITS: Limits = {
  steps: 20_000_000,
  outputSize: 8_000_000,
  valueSize: 8_000_000,
  callDepth: 150,
};

/** How deeply blocks and expressions may nest in source text. */
export const MAX_NESTING = 100;

export class Budget {
  steps = 0;
  depth = 0;

  constructor(readonly limits: Limits) {}
}

// Every operation on a value is metered, and rendering is synchronous, so the running budget is ambient.
const IDLE = new Budget({ ...DEFAULT_LIMITS, steps: Infinity });
let active = IDLE;

export function withBudget<T>(budget: Budget, work: () => T): T {
  const previous = active;
  active = budget;
  try {
    return work();
  } catch (error) {
    throw asLimit(error);
  } finally {
    active = previous;
  }
}

/** Wraps an operation so that it is bounded even when the host calls it outside any render. */
export function metered<A extends unknown[], R>(operation: (...args: A) => R): (...args: A) => R {
  return (...args) =>
    active === IDLE ? withBudget(new Budget(DEFAULT_LIMITS), () => operation(...args)) : operation(...args);
}

export function charge(steps: number): void {
  if ((active.steps += steps) > active.limits.steps) {
    overLimit(`The template took more than ${active.limits.steps} steps. Look for a runaway loop`);
  }
}

/** Charges for copying or scanning text natively, which is far cheaper per character than a step. */
export function chargeText(length: number): void {
  charge(1 + (length >>> 4));
}

/** Charges for a search of `text`. A long needle can make V8's search quadratic. */
export function chargeSearch(text: string, needle: string): void {
  chargeText(text.length);
  if (needle.length > 250) charge(Math.floor((Math.max(0, text.length - needle.length) * needle.length) / 256));
}

/** Call before building a string or collection of this size. */
export function checkSize(size: number): void {
  if (size > active.limits.valueSize) {
    overLimit(`A value grew past ${active.limits.valueSize} characters or items`);
  }
}

export function checkOutput(size: number): void {
  if (size > active.limits.outputSize) overLimit(`The output grew past ${active.limits.outputSize} characters`);
}

/** Accounts for a string that was just built. */
export function sized(text: string): string {
  checkSize(text.length);
  chargeText(text.length);
  return text;
}

export function joinText(parts: readonly string[], separator: string): string {
  let size = separator.length * Math.max(0, parts.length - 1);
  for (const part of parts) size += part.length;
  checkSize(size);
  charge(parts.length + (size >>> 4));
  return parts.join(separator);
}

export function repeatText(text: string, times: number): string {
  if (times <= 0 || text === '') return '';
  checkSize(text.length * times);
  return sized(text.repeat(times));
}
