import { placed } from '../errors.js';
import type { Block } from '../syntax/blocks.js';
import { JinjaCursor } from '../syntax/cursor.js';
import { ExpressionParser } from '../syntax/expressions.js';
import { tokenise } from '../syntax/lexer.js';
import { StatementParser } from '../syntax/statements.js';
import { Callable } from '../values/value.js';
import { compileExpr } from './expressions.js';
import type { Evaluate, RunBody } from './frame.js';
import { compileMacro, type CompiledMacro } from './macro.js';
import { Scope } from './scope.js';
import { compileBody } from './statements.js';

/** Compiled code, which holds no state of any run. */
export interface Compiled<Code> {
  readonly file: string;
  readonly firstLine: number;
  readonly slotCount: number;
  readonly code: Code;
}

export type Template = Compiled<RunBody>;
export type Expression = Compiled<Evaluate>;

function compile<Code>(file: string, firstLine: number, build: (scope: Scope) => Code): Compiled<Code> {
  const scope = Scope.root(file);
  try {
    const code = build(scope);
    return { file, firstLine, slotCount: scope.layout.slotCount, code };
  } catch (error) {
    throw placed(error, file, firstLine);
  }
}

function statementsOf(source: string, file: string, firstLine: number): StatementParser {
  return new StatementParser(new JinjaCursor(tokenise(source, file, firstLine), file));
}

export function compileTemplate(source: string, file: string, firstLine = 1): Template {
  return compile(file, firstLine, (scope) => compileBody(statementsOf(source, file, firstLine).template(), scope));
}

/** Equal for templates that differ only in Jinja's comments, and in the layout inside its tags. */
export function syntaxOf(source: string, file: string, firstLine = 1): string {
  return JSON.stringify(statementsOf(source, file, firstLine).template(), (key, value: unknown) =>
    key === 'line' ? undefined : typeof value === 'bigint' ? `${value}n` : value,
  );
}

export function compileExpression(source: string, file: string, firstLine = 1): Expression {
  return compile(file, firstLine, (scope) => {
    const cursor = new JinjaCursor(tokenise(source, file, firstLine, true), file);
    const expr = new ExpressionParser(cursor).tuple();
    cursor.expectType('end');
    return compileExpr(expr, scope);
  });
}

export function defineMacro({ name, source, file, line }: Block): Callable {
  const build = (scope: Scope) => compileMacro(statementsOf(source, file, line).macroLike(), scope, compileBody, true);
  let macro: CompiledMacro | undefined;
  return new Callable(name, (args, kwargs, runtime) => {
    runtime.macroCalled(name, file);
    macro ??= compile(file, line, build).code;
    return macro(undefined, args, kwargs, runtime);
  });
}
