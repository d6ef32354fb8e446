/** `unsupported` is valid Jinja or Python that this interpreter cannot run faithfully. */
export type ErrorKind = 'syntax' | 'runtime' | 'limit' | 'unsupported';

/**
 * A fault in a template. Host functions may throw one, or a subclass, and have its place filled in.
 * Any other error that a host function throws passes through untouched.
 */
export class JinjaError extends Error {
  override readonly name: string = 'JinjaError';
  /** Where it happened, which may be inside a macro. Empty and 0 until the interpreter has placed it. */
  file = '';
  line = 0;
  /** The line of the outermost template that was running. */
  outerLine = 0;

  constructor(
    readonly kind: ErrorKind,
    message: string,
  ) {
    super(message);
  }

  /** Records a frame that the error is leaving. The first is its origin, the last the outermost. */
  leaving(file: string, line: number): this {
    if (this.line === 0) {
      this.file = file;
      this.line = line;
    }
    this.outerLine = line;
    return this;
  }
}

/** The use of an undefined value. `owner` is the type that lacked `missing`, when that was an attribute or item. */
export class UndefinedError extends JinjaError {
  constructor(
    readonly missing: string,
    readonly owner?: string,
  ) {
    super('runtime', owner ? `'${owner} object' has no attribute '${missing}'` : `'${missing}' is undefined`);
  }
}

export function fail(message: string): never {
  throw new JinjaError('runtime', message);
}

export function unsupported(message: string): never {
  throw new JinjaError('unsupported', message);
}

export function overLimit(message: string): never {
  throw new JinjaError('limit', message);
}

/** V8 reports an exhausted stack or an oversized string as a RangeError. */
export function asLimit(error: unknown): unknown {
  const isRange = typeof error === 'object' && error !== null && 'name' in error && error.name === 'RangeError';
  return isRange ? new JinjaError('limit', 'A value or expression is too large or nested too deeply') : error;
}

/** Gives a template's error its place as it leaves a frame. */
export function placed(thrown: unknown, file: string, line: number): unknown {
  const error = asLimit(thrown);
  return error instanceof JinjaError ? error.leaving(file, line) : error;
}
