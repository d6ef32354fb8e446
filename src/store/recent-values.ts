/** Keeps the most recently used values, up to a total size. */
export class RecentValues {
  // A Map iterates in order of insertion, so its first entry is the one longest unused.
  readonly #entries = new Map<string, { readonly value: unknown; readonly size: number }>();
  readonly #capacity: number;
  #size = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get(key: string): unknown {
    const entry = this.#entries.get(key);
    if (!entry) return undefined;
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    return entry.value;
  }

  set(key: string, value: unknown, size: number): void {
    this.#remove(key);
    this.#entries.set(key, { value, size });
    this.#size += size;
    if (this.#size <= this.#capacity) return;
    for (const oldest of this.#entries.keys()) {
      this.#remove(oldest);
      if (this.#size <= this.#capacity) return;
    }
  }

  #remove(key: string): void {
    this.#size -= this.#entries.get(key)?.size ?? 0;
    this.#entries.delete(key);
  }
}
