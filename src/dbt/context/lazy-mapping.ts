import { Callable, Dict, getAttribute, HostObject, hostFunction, repr, type Value } from '../../jinja/index.js';

/** A dict whose values are fetched one at a time, so that a template depends only on those it reads. */
export class LazyMapping extends HostObject {
  readonly typeName: string = 'dbt mapping';
  private readonly loaded = new Map<string, Value>();

  constructor(
    private readonly names: () => readonly string[],
    protected readonly read: (name: string) => Value | undefined,
  ) {
    super();
  }

  attribute(name: string): Value | undefined {
    switch (name) {
      case 'get':
        return hostFunction(name, ['key', 'default?'], ([key, fallback = null]) => this.itemOr(key, fallback));
      case 'setdefault':
        return hostFunction(name, ['key', 'default?'], ([key, fallback = null]) =>
          this.store(key, this.itemOr(key, fallback)),
        );
      case 'update':
        return new Callable(name, ([changes], kwargs) => {
          for (const [key, value] of [...(changes instanceof Dict ? changes.entries() : []), ...kwargs]) {
            this.store(key, value);
          }
          return null;
        });
      case 'keys':
        return new Callable(name, () => this.items());
      case 'values':
      case 'items':
      case 'copy':
        return getAttribute(this.asDict(), name);
      default:
        return undefined;
    }
  }

  override item(key: Value): Value | undefined {
    if (typeof key !== 'string') return undefined;
    if (this.loaded.has(key)) return this.loaded.get(key);
    return this.fetch(key);
  }

  override items(): string[] {
    return [...new Set([...this.names(), ...this.loaded.keys()])];
  }

  override contains(key: Value): boolean {
    return this.item(key) !== undefined;
  }

  override asDict(): Dict {
    return new Dict(this.items().map((key) => [key, this.itemOr(key, null)]));
  }

  override repr(): string {
    return repr(this.asDict());
  }

  /** Keeps the value, so that a template's changes to it last. */
  protected fetch(key: string): Value | undefined {
    const value = this.read(key);
    if (value !== undefined) this.loaded.set(key, value);
    return value;
  }

  protected store(key: Value, value: Value): Value {
    if (typeof key === 'string') this.loaded.set(key, value);
    return value;
  }

  private itemOr(key: Value, fallback: Value): Value {
    const value = this.item(key);
    return value === undefined ? fallback : value;
  }
}

/** For names whose every read must be seen, such as a package's macros. */
export class LiveMapping extends LazyMapping {
  constructor(
    names: () => readonly string[],
    read: (name: string) => Value | undefined,
    private readonly onStore: (name: Value, value: Value) => void = () => undefined,
  ) {
    super(names, read);
  }

  protected override fetch(key: string): Value | undefined {
    return this.read(key);
  }

  protected override store(key: Value, value: Value): Value {
    this.onStore(key, value);
    return value;
  }
}
