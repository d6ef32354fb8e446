import { hash } from 'node:crypto';

/** 132 bits of SHA-256: short, and still beyond a pull request that tries to collide with a cached entry. */
export function digest(text: string): string {
  return hash('sha256', text, 'base64url').slice(0, 22);
}

export function digestOf(...parts: readonly unknown[]): string {
  return digest(JSON.stringify(parts));
}

const described = new WeakMap<object, string>();

/** Text that is equal for equal values. A large value that many nodes ask about is digested once. */
export function describe(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? '';
  let text = described.get(value);
  if (text === undefined) {
    text = JSON.stringify(value);
    if (text.length > 200) described.set(value, (text = digest(text)));
  }
  return text;
}
