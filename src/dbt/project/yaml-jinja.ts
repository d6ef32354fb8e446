import type { Location, Problem } from '../../estate/index.js';
import {
  Callable,
  compileExpression,
  compileTemplate,
  hostFunction,
  JinjaError,
  Session,
  toJson,
  toText,
  type Value,
} from '../../jinja/index.js';
import type { Issue, CachedTree } from '../cache/workspace.js';
import { baseGlobal, FILTERS } from '../context/base.js';
import { placeholder, unset } from '../context/unset.js';
import { hasJinja, toValue } from '../context/values.js';
import type { CompileSettings } from '../inputs.js';
import { field, mapLeaves, type Data } from './data.js';
import { invalidJinja } from './macros.js';

interface Rendered {
  readonly value: unknown;
  readonly issues: readonly Omit<Issue, 'line'>[];
}

const LIMITS = { steps: 200_000 };

const ONE_EXPRESSION = /^\s*\{\{-?((?:(?!\{\{|\}\})[^])*?)-?\}\}\s*$/;

/** Reads text as the Python literal that it spells, if it spells one. */
const asLiteral = new Callable('as_native', ([value = null]) => {
  if (typeof value !== 'string' || !/^\s*([-\d[{('"]|(True|False|None)\s*$)/.test(value)) return value;
  try {
    return new Session({ globals: () => undefined, limits: LIMITS }).evaluate(compileExpression(value.trim(), ''));
  } catch (error) {
    if (error instanceof JinjaError) return value;
    throw error;
  }
});

const NATIVE_FILTERS = new Map([
  ...FILTERS,
  ...['as_bool', 'as_native', 'as_number'].map((name) => [name, asLiteral] as const),
  ['as_text', new Callable('as_text', ([value = '']) => toText(value))],
]);

/** Renders the Jinja in YAML values, where there are vars but no macros. */
export class YamlJinja {
  private readonly rendered = new Map<string, Rendered>();

  constructor(
    private readonly settings: CompileSettings,
    private readonly vars: Data,
    private readonly workspace: CachedTree,
  ) {}

  /** A value that does not render becomes `undefined`, and `problems` is told why. */
  render(value: unknown, location: Location, problems: Problem[]): unknown {
    return mapLeaves(value, (leaf) => {
      if (typeof leaf !== 'string' || !hasJinja(leaf)) return leaf;
      this.workspace.tracer.note('vars');
      let result = this.rendered.get(leaf);
      if (!result) {
        result = this.workspace.workOn(location.file, () => this.renderText(leaf));
        this.rendered.set(leaf, result);
      }
      for (const issue of result.issues) problems.push({ ...issue, ...location });
      return result.value;
    });
  }

  /** The vars that `text` names and that hold several values, of which another run may pick another. */
  tablesIn(text: string): string {
    const values = (text.match(/\w+/g) ?? []).map((word) => field(this.vars, word));
    return JSON.stringify(values.filter((value) => typeof value === 'object'));
  }

  private renderText(text: string): Rendered {
    const issues: Omit<Issue, 'line'>[] = [];
    const lookUp = (kind: 'var' | 'env', values: Data, parameter: string) =>
      hostFunction(kind, [parameter, 'default?'], ([key = '', fallback]): Value => {
        const name = toText(key);
        const value = field(values, name);
        if (value !== undefined) return toValue(value);
        if (fallback !== undefined) return fallback;
        issues.push(unset(kind, name));
        return placeholder(name);
      });
    const globals = (name: string) => {
      if (name === 'var') return lookUp('var', this.vars, 'var_name');
      return name === 'env_var' ? lookUp('env', this.settings.env, 'var') : baseGlobal(name, this.settings);
    };
    const session = new Session({ globals, filters: NATIVE_FILTERS, limits: LIMITS });
    try {
      const template = compileTemplate(text.replace(/\n$/, ''), '');
      // A lone expression keeps its type.
      const expression = ONE_EXPRESSION.exec(text)?.[1];
      const value = expression
        ? toJson(session.evaluate(compileExpression(expression, '')))
        : session.render(template).text;
      return { value, issues };
    } catch (error) {
      return { value: undefined, issues: issues.length > 0 ? issues : [invalidJinja(error)] };
    }
  }
}
