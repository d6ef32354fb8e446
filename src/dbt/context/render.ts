import { LRUCache } from 'lru-cache';
import {
  Callable,
  charge,
  compileTemplate,
  JinjaError,
  Session,
  type Kwargs,
  type Runtime,
  type Template,
  type Value,
} from '../../jinja/index.js';
import type { Variable } from '../../estate/index.js';
import { DIALECT, type DialectName } from '../../sql/index.js';
import { digestOf } from '../cache/digest.js';
import { internalError, type Issue } from '../cache/workspace.js';
import { DBT, type Macro } from '../project/macros.js';
import { FILTERS } from './base.js';
import { Branches } from './branches.js';
import { copierOf } from './copy.js';
import type { RenderFacts, NodeFacts, RunFacts } from './facts.js';
import { explainFailure } from './failure.js';
import { Globals } from './globals.js';
import { RenderFindings, type RenderHost, type Mode, type TemplateSource } from './host.js';
import { wordsIn } from './reach.js';
import type { RenderScope } from './scope.js';

/** Names whose value differs between nodes, or holds state. */
const PERSONAL = new Set(
  `this database schema model config graph ref source selected_resources load_result statement`.split(' '),
);

/** A template runs for both of its branches, and a hook or a var's Jinja for many nodes. The size is in characters. */
const templates = new LRUCache<string, { readonly source: TemplateSource; readonly template: Template }>({
  maxSize: 500_000,
  sizeCalculation: ({ source }) => 500 + source.text.length,
});

/** Each node that calls a macro skips the same arms of it. */
const wordLists = new LRUCache<string, string>({ maxSize: 1_000_000, sizeCalculation: (_, text) => 50 + text.length });

function compiled(source: TemplateSource): Template {
  const { text, file, line } = source;
  const key = file ? `${line} ${file}` : `\0${text}`;
  const known = templates.get(key);
  if (known?.source.text === text) return known.template;
  const template = compileTemplate(text, file, line);
  templates.set(key, { source, template });
  return template;
}

/** One run of one node's template, and the trace of what it asked. */
export class Render implements RenderHost {
  readonly dialect: DialectName;
  readonly session: Session;
  readonly branches: Branches;
  readonly ownQuestions = new Set<string>();
  sharedQuestions = new Set<string>();
  private readonly found = new RenderFindings();
  private readonly globals = new Globals(this);
  private readonly resolved = new Map<string, { value: Value | undefined; question: string }>();
  private readonly overrides = new Map<string, Value>();
  private readonly varyingGlobals = new Set<string>();
  private readonly callables = new Map<Macro, Callable>();
  private readonly stack: Macro[] = [];
  /** Of each macro in `stack`. */
  private readonly given: (readonly [readonly Value[], Kwargs])[] = [];
  private failedIn: Macro | undefined;
  /** Rises whenever the template touches something that is particular to this node. */
  private personal = 0;

  constructor(
    readonly scope: RenderScope,
    private readonly facts: NodeFacts & RunFacts,
    readonly mode: Mode,
    readonly source: TemplateSource,
    strict = false,
  ) {
    this.dialect = scope.project.settings.dialect;
    this.branches = new Branches(this, () => this.stack.at(-1));
    this.session = new Session({
      globals: (name) => this.global(name),
      filters: FILTERS,
      lenient: mode === 'parse' && !strict,
      onVariance: mode === 'parse' ? undefined : this.branches,
    });
  }

  get findings(): RenderFindings {
    this.personal++;
    return this.found;
  }

  ask<Topic extends keyof RenderFacts>(topic: Topic, subject = ''): ReturnType<RenderFacts[Topic]> {
    const isShared = this.scope.isShared(topic);
    if (!isShared) this.personal++;
    (isShared ? this.sharedQuestions : this.ownQuestions).add(`${topic}:${subject}`);
    const facts = (isShared ? this.scope.facts : this.facts) as Record<Topic, (subject: string) => unknown>;
    return facts[topic](subject) as ReturnType<RenderFacts[Topic]>;
  }

  global(name: string): Value | undefined {
    if (this.varyingGlobals.has(name)) this.session.variance.note();
    if (this.overrides.has(name)) return this.overrides.get(name);
    let entry = this.resolved.get(name);
    if (!entry) this.resolved.set(name, (entry = { value: this.resolve(name), question: `name:${name}` }));
    this.sharedQuestions.add(entry.question);
    if (PERSONAL.has(name)) this.personal++;
    if (name === 'run_started_at') this.readSetting('the clock');
    return entry.value;
  }

  builtin(name: string): Value | undefined {
    if (PERSONAL.has(name)) this.personal++;
    return this.globals.builtin(name);
  }

  setGlobal(name: string, value: Value): void {
    this.personal++;
    this.overrides.set(name, value);
  }

  setVaryingGlobal(name: string, value: Value): void {
    this.varyingGlobals.add(name);
    this.setGlobal(name, value);
  }

  callable(macro: Macro): Callable {
    let callable = this.callables.get(macro);
    if (!callable) {
      callable = new Callable(macro.name, (args, kwargs, runtime) =>
        args.length === 0 && kwargs.size === 0 && this.overrides.size === 0
          ? this.callOnce(macro, kwargs, runtime)
          : this.call(macro, args, kwargs, runtime),
      );
      this.callables.set(macro, callable);
    }
    return callable;
  }

  renderText(text: string): string {
    charge(100 + text.length);
    const spans = this.branches.spans.length;
    const rendered = this.session.render(compiled({ text, file: '', line: 1 })).text;
    // Their offsets are not the node's. The statement that asked for this text answers for them.
    this.branches.spans.length = spans;
    return rendered;
  }

  isInside(macroName: RegExp): boolean {
    return this.stack.some(({ name }) => macroName.test(name));
  }

  argument(name: string): Value | undefined {
    for (const [depth, [args, kwargs]] of [...this.given.entries()].reverse()) {
      const signature = /\(([^]*?)%\}/.exec(this.stack[depth]?.source ?? '')?.[1] ?? '';
      charge(signature.length);
      const parameters = [...signature.matchAll(/(?:^|,)\s*(\w+)/g)].map(([, parameter]) => parameter);
      const value = kwargs.get(name) ?? args[parameters.indexOf(name)];
      if (value !== undefined) return value;
    }
    return undefined;
  }

  isCalledBy(packages: ReadonlySet<string>): boolean {
    return this.stack.some(({ packageName }) => packages.has(packageName));
  }

  lineOf(...words: string[]): number {
    const { text, line } = this.source;
    const outermost = this.stack[0]?.name;
    charge(text.length >>> 6);
    const offset = [...words, outermost ?? ''].map((word) => text.indexOf(word)).find((at) => at >= 0) ?? 0;
    let lines = line;
    for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) lines++;
    return lines;
  }

  isInEditableCode(): boolean {
    const macro = this.stack.at(-1);
    return !macro || this.scope.editable.has(macro.packageName);
  }

  vary(variable: Variable): void {
    this.session.variance.note(this.mode === 'parse' ? [] : [variable]);
  }

  readSetting(name: string, counts: Variable['counts'] = 'any'): void {
    const macro = this.stack.at(-1);
    if (macro && !this.isInEditableCode()) this.varyWith(macro);
    else this.vary({ name, digest: name, counts });
  }

  /** An installed package tests for settings that its users never touch, so only its upgrade counts. */
  varyWith(macro: Macro): void {
    if (macro.packageName === DBT) this.session.variance.note();
    else this.vary({ name: `the macro \`${macro.id}\``, digest: macro.toJSON(), counts: 'edit' });
  }

  reach(text: string): string {
    let words = wordLists.get(text);
    if (words === undefined) wordLists.set(text, (words = wordsIn(text).join(' ')));
    const described = this.ask('describing', words).map((attribute) => this.ask('self', attribute));
    return digestOf(this.ask('reach', words), described);
  }

  guess(issue: Omit<Issue, 'line'>, ...words: string[]): void {
    const { findings } = this;
    findings.guessed = true;
    if (findings.issues.some(({ message }) => message === issue.message)) return;
    findings.issues.push({ ...issue, line: this.lineOf(...words) });
  }

  /** Runs `work`, and turns a template's error into an issue. */
  attempt<T>(work: () => T): { readonly value: T } | { readonly issue: Issue } {
    try {
      return { value: work() };
    } catch (error) {
      return { issue: error instanceof JinjaError ? explainFailure(this, error, this.failedIn) : internalError(error) };
    }
  }

  compile(): Template {
    return compiled(this.source);
  }

  private resolve(name: string): Value | undefined {
    const meaning = this.scope.facts.name(name);
    if (meaning === 'package') return this.globals.namespace(name);
    return meaning ? this.callable(meaning) : this.globals.builtin(name);
  }

  private call(macro: Macro, args: readonly Value[], kwargs: Kwargs, runtime: Runtime): Value {
    this.stack.push(macro);
    this.given.push([args, kwargs]);
    try {
      const value = macro.callable.invoke(args, kwargs, runtime);
      const isDefault = !DIALECT[this.dialect].known && macro.packageName === DBT && macro.name.startsWith('default__');
      if (isDefault && typeof value === 'string') this.findings.defaultMacros.push([macro.name, value]);
      return value;
    } catch (error) {
      if (error instanceof JinjaError && error.file === macro.file) this.failedIn ??= macro;
      throw error;
    } finally {
      this.stack.pop();
      this.given.pop();
    }
  }

  /** Some projects build a large table of settings in every model. A call that no node can affect runs once. */
  private callOnce(macro: Macro, kwargs: Kwargs, runtime: Runtime): Value {
    const calls = this.scope.calls[this.mode !== 'parse' ? 'run' : runtime.lenient ? 'parse' : 'strictParse'];
    const known = calls.get(macro);
    if (known === null) return this.call(macro, [], kwargs, runtime);
    if (known) {
      for (const question of known.questions) this.sharedQuestions.add(question);
      if (known.origins) runtime.variance.note(known.origins);
      // It costs what it first did, so that a limit does not depend on which node came first.
      const before = runtime.budget.steps;
      const value = known.copy();
      runtime.budget.steps = before;
      charge(known.steps);
      return value;
    }
    const [outer, personal, steps] = [this.sharedQuestions, this.personal, runtime.budget.steps];
    const questions = (this.sharedQuestions = new Set());
    const { reads, mark } = runtime.variance;
    try {
      const value = this.call(macro, [], kwargs, runtime);
      const after = runtime.budget.steps;
      const copy = this.personal === personal ? copierOf(value) : undefined;
      const origins = runtime.variance.reads > reads ? runtime.variance.since(mark) : undefined;
      runtime.budget.steps = after;
      calls.set(macro, copy ? { copy, questions: [...questions], steps: after - steps, origins } : null);
      return value;
    } finally {
      for (const question of questions) outer.add(question);
      this.sharedQuestions = outer;
    }
  }
}
