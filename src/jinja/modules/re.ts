import { charge, joinText } from '../budget.js';
import { fail } from '../errors.js';
import { callValue } from '../library/access.js';
import { codePoints, OnePass } from '../values/collections.js';
import { boundMethod, hostFunction, hostRecord, method, methodTable, variadic } from '../values/host.js';
import { indexOrName, optionalInt } from '../values/numbers.js';
import { expectText, replaceEach, repr } from '../values/text.js';
import { Dict, HostObject, NO_KWARGS, Tuple, type Runtime, type Value } from '../values/value.js';
import { FLAGS, Regex, type Anchor, type GroupSpans } from './regex.js';

const TEMPLATE_ESCAPES = new Map(
  Object.entries({ n: '\n', t: '\t', r: '\r', f: '\f', v: '\v', a: '\x07', b: '\b', '0': '\0', '\\': '\\' }),
);

class Match extends HostObject {
  readonly typeName = 're.Match';

  constructor(
    readonly regex: Regex,
    private readonly subject: string,
    private readonly spans: GroupSpans,
  ) {
    super();
  }

  span(group: Value): readonly [number, number] {
    const index = typeof group === 'string' ? this.regex.groupNames.get(group) : group;
    return (
      (typeof index === 'number' ? this.spans[index] : undefined) ?? fail(`The pattern has no group ${repr(group)}`)
    );
  }

  /** The span in code points, as Python counts. */
  position(group: Value): number[] {
    return this.span(group).map((offset) => (offset < 0 ? offset : codePoints(this.subject.slice(0, offset)).length));
  }

  override item(key: Value): Value | undefined {
    return typeof key === 'string' && !this.regex.groupNames.has(key) ? undefined : this.group(key);
  }

  group(group: Value): string | null {
    const [start, end] = this.span(group);
    return start < 0 ? null : this.subject.slice(start, end);
  }

  groups(fallback: Value): Value[] {
    charge(this.spans.length);
    return this.spans.slice(1).map((_, index) => this.group(index + 1) ?? fallback);
  }

  expand(template: string): string {
    return replaceEach(template, /\\(?:g<\w+>|[1-9]\d?|[^])/g, (escape) => {
      const group = /^\\(?:g<(\w+)>|([1-9]\d?))$/.exec(escape)?.slice(1).join('');
      if (group) return this.group(indexOrName(group)) ?? '';
      return TEMPLATE_ESCAPES.get(escape.slice(1)) ?? (/[a-z]/i.test(escape) ? fail(`Bad escape ${escape}`) : escape);
    });
  }

  attribute(name: string): Value | undefined {
    return name === 'string' ? this.subject : boundMethod(MATCH_METHODS, this, name);
  }

  override repr(): string {
    return `<re.Match object; span=${repr(new Tuple(this.position(0)))}, match=${repr(this.group(0))}>`;
  }
}

const MATCH_METHODS = methodTable<Match>({
  group: variadic((match, groups) =>
    groups.length > 1 ? new Tuple(groups.map((group) => match.group(group))) : match.group(groups[0] ?? 0),
  ),
  groups: method(['default?'], (match, [fallback = null]) => new Tuple(match.groups(fallback))),
  groupdict: method(
    ['default?'],
    (match, [fallback = null]) =>
      new Dict([...match.regex.groupNames.keys()].map((name) => [name, match.group(name) ?? fallback])),
  ),
  start: method(['group?'], (match, [group = 0]) => match.position(group)[0] ?? -1),
  end: method(['group?'], (match, [group = 0]) => match.position(group)[1] ?? -1),
  span: method(['group?'], (match, [group = 0]) => new Tuple(match.position(group))),
  expand: method(['template'], (match, [template]) => match.expand(expectText(template))),
});

function matchesOf(regex: Regex, subject: Value, anchor: Anchor, limit: Value = 0): Match[] {
  const text = expectText(subject);
  return regex.matches(text, anchor, optionalInt(limit, 0) || Infinity).map((spans) => new Match(regex, text, spans));
}

/** The text between matches, with what `between` makes of each match. */
function interleave<T>(text: string, matches: readonly Match[], between: (match: Match) => T[]): (string | T)[] {
  let end = 0;
  const parts = matches.flatMap((match) => {
    const before = text.slice(end, match.span(0)[0]);
    end = match.span(0)[1];
    return [before, ...between(match)];
  });
  return [...parts, text.slice(end)];
}

function substitute(
  regex: Regex,
  replacement: Value,
  subject: Value,
  count: Value | undefined,
  runtime: Runtime,
): [string, number] {
  const matches = matchesOf(regex, subject, 'anywhere', count);
  const replace = (match: Match) => [
    typeof replacement === 'string'
      ? match.expand(replacement)
      : expectText(callValue(replacement, [match], NO_KWARGS, runtime)),
  ];
  return [joinText(interleave(expectText(subject), matches, replace), ''), matches.length];
}

interface Operation {
  readonly parameters: readonly string[];
  readonly run: (regex: Regex, args: readonly (Value | undefined)[], runtime: Runtime) => Value;
}

function first(anchor: Anchor): Operation {
  return { parameters: ['string'], run: (regex, [text = null]) => matchesOf(regex, text, anchor, 1)[0] ?? null };
}

/** Each is both a method of a pattern and a function of the module. */
const OPERATIONS = Object.entries<Operation>({
  search: first('anywhere'),
  match: first('start'),
  fullmatch: first('whole'),
  finditer: { parameters: ['string'], run: (regex, [text = null]) => new OnePass(matchesOf(regex, text, 'anywhere')) },
  findall: {
    parameters: ['string'],
    run: (regex, [text = null]) =>
      matchesOf(regex, text, 'anywhere').map((match) =>
        regex.groupCount > 1 ? new Tuple(match.groups('')) : (match.group(regex.groupCount) ?? ''),
      ),
  },
  split: {
    parameters: ['string', 'maxsplit?'],
    run: (regex, [text = null, limit]) =>
      interleave(expectText(text), matchesOf(regex, text, 'anywhere', limit), (match) => match.groups(null)),
  },
  sub: {
    parameters: ['repl', 'string', 'count?'],
    run: (regex, [replacement = null, text = null, count], runtime) =>
      substitute(regex, replacement, text, count, runtime)[0],
  },
  subn: {
    parameters: ['repl', 'string', 'count?'],
    run: (regex, [replacement = null, text = null, count], runtime) =>
      new Tuple(substitute(regex, replacement, text, count, runtime)),
  },
});

const PATTERN_METHODS = methodTable<Regex>(
  Object.fromEntries(OPERATIONS.map(([name, { parameters, run }]) => [name, method(parameters, run)])),
);

class Pattern extends HostObject {
  readonly typeName = 're.Pattern';

  constructor(readonly regex: Regex) {
    super();
  }

  attribute(name: string): Value | undefined {
    if (name === 'pattern') return this.regex.source;
    return name === 'groups' ? this.regex.groupCount : boundMethod(PATTERN_METHODS, this.regex, name);
  }

  override repr(): string {
    return `re.compile(${repr(this.regex.source)})`;
  }
}

function regexOf(pattern: Value, flags: Value | undefined): Regex {
  return pattern instanceof Pattern ? pattern.regex : new Regex(expectText(pattern), optionalInt(flags, 0));
}

export const RE = hostRecord('module', {
  ...FLAGS,
  I: FLAGS.IGNORECASE,
  M: FLAGS.MULTILINE,
  S: FLAGS.DOTALL,
  U: FLAGS.UNICODE,
  X: FLAGS.VERBOSE,
  A: FLAGS.ASCII,
  compile: hostFunction('compile', ['pattern', 'flags?'], ([pattern, flags]) => new Pattern(regexOf(pattern, flags))),
  escape: hostFunction('escape', ['pattern'], ([text]) =>
    replaceEach(expectText(text), /[()[\]{}?*+\-|^$\\.&~# \t\n\r\v\f]/g, (char) => `\\${char}`),
  ),
  ...Object.fromEntries(
    OPERATIONS.map(([name, { parameters, run }]) => [
      name,
      hostFunction(name, ['pattern', ...parameters, 'flags?'], ([pattern, ...rest], runtime) =>
        run(regexOf(pattern, rest[parameters.length]), rest, runtime),
      ),
    ]),
  ),
});
