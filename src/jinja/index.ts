/**
 * A Jinja2 interpreter with Python's semantics, safe on untrusted templates.
 *
 *     const macros = new Map(scanBlocks(text, file, ['macro']).map((block) => [block.name, defineMacro(block)]));
 *     const session = new Session({ globals: (name) => (name === 'return' ? RETURN : macros.get(name)) });
 *     const { text, sourceMap } = session.render(compileTemplate(source, 'models/orders.sql'));
 */
import { metered } from './budget.js';
import * as collections from './values/collections.js';
import * as compare from './values/compare.js';
import * as json from './values/json.js';
import * as text from './values/text.js';

export { charge, MAX_NESTING, type Limits } from './budget.js';
export { JinjaError, UndefinedError } from './errors.js';
export { Callable, Dict, Float, HostObject, Namespace, NO_KWARGS, Tuple, Undefined, ValueSet } from './values/value.js';
export type { Kwargs, Runtime, Value } from './values/value.js';
export { typeName } from './values/value.js';

/**
 * `hostFunction('var', ['name', 'default?'], ([name, fallback], runtime) => ...)` binds positional and keyword
 * arguments as Python does. A trailing `?` marks an optional parameter, which is `undefined` when not passed.
 * For `*args` and `**kwargs`, use `new Callable(name, (args, kwargs, runtime) => ...)`.
 * `hostRecord('exceptions', { warn: ... })` is a host object with fixed attributes.
 */
export { hostFunction, hostRecord } from './values/host.js';

/**
 * `scanBlocks(source, file, tags): Block[]` lists the outermost `{% tag name ... %}...{% endtag %}` blocks
 * without parsing their bodies. A Block is `{ tag, name, file, source, line, body, bodyLine }`.
 */
export { scanBlocks, type Block } from './syntax/blocks.js';

/**
 * `compileTemplate(source, file, firstLine = 1): Template` and `compileExpression(source, file, firstLine = 1):
 * Expression` throw syntax errors at once. `defineMacro(block): Callable` compiles on the first call, and takes any
 * block that opens like a macro, such as `{% test name(a, b) %}`. All three can be shared between sessions.
 * `RETURN` is the function that ends the running macro with a value; the host gives it a name.
 */
export { compileExpression, compileTemplate, defineMacro, syntaxOf, type Template } from './run/template.js';
export { RETURN } from './run/return.js';

/**
 * A session has one budget, shared by `render(template): { text, sourceMap }`, `evaluate(expression): Value`
 * and `call(callee, args, kwargs?): Value`, which may be re-entered. `steps` is what it has spent.
 * `sourceMap` is flat pairs of output offset (UTF-16) and template line, ascending by offset.
 */
export { Session, type Rendered, type SessionOptions } from './run/session.js';

/** `session.variance.note()` marks a value that another run might see differently; `onVariance` hears what it decides. */
export type { Arm, Choice, ValueOrigin, VarianceListener } from './variance.js';

/** `pythonModules(now: () => Date)` gives `{ re, datetime, pytz, itertools }`. The local zone is UTC. */
export { pythonModules } from './modules/index.js';

/** `getAttribute(value, name)` is `value.name`, and `getItem(value, key)` is `value[key]`. */
export { getAttribute, getItem } from './library/access.js';

/** Python's `str()`. Undefined is the empty string. */
export const toText = metered(text.toText);
export const repr = metered(text.repr);
export const equals = metered(compare.equals);
export const isTruthy = collections.isTruthy;
/** The items that a `for` loop would see, as a read-only array. Throws if the value is not iterable. */
export const iterate = metered(collections.iterate);
export const isIterable = collections.isIterable;

/** `fromJson(unknown): Value` copies plain data, such as parsed JSON or YAML. Values inside it are kept as they are. */
export const fromJson = json.fromJson;
/** `toJson(value): Json`. Undefined becomes null; a host object its mapping, else its items, else its text. */
export const toJson = metered(json.toJson);
/** `jsonDumps(value, { sortKeys?, indent? }?)` prints as Python's `json.dumps` does. */
export const jsonDumps = metered(json.jsonDumps);
/** `jsonLoads(text): Value` keeps key order, and ints apart from floats. Bad JSON is a runtime error. */
export const jsonLoads = metered(json.jsonLoads);
