import { hash } from 'node:crypto';

/** 132 bits of SHA-256: short, and still beyond a pull request that tries to collide with a cached entry. */
export function digest(text: string): string {
  return hash('sha256', text, 'base64url').slice(0, 22);
}

export function digestOf(...parts: readonly unknown[]): string {
  return digest(JSON.stringify(parts));
}
