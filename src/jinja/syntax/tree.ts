import type { ArithmeticOperator, Float } from '../values/value.js';

export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | 'not in';

export interface Arguments {
  readonly positional: readonly JinjaExpr[];
  readonly named: readonly (readonly [string, JinjaExpr])[];
  /** `*args` and `**kwargs`. */
  readonly star?: JinjaExpr;
  readonly doubleStar?: JinjaExpr;
}

/** A filter or test, without its operand. */
export interface Application {
  readonly name: string;
  readonly args: Arguments;
}

export interface CallExpr {
  readonly kind: 'call';
  readonly callee: JinjaExpr;
  readonly args: Arguments;
  readonly line: number;
}

export type JinjaExpr =
  | { readonly kind: 'constant'; readonly value: null | boolean | number | bigint | string | Float }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'list' | 'tuple' | 'concat'; readonly items: readonly JinjaExpr[] }
  | { readonly kind: 'dict'; readonly entries: readonly (readonly [JinjaExpr, JinjaExpr])[] }
  | { readonly kind: 'attribute'; readonly owner: JinjaExpr; readonly name: string }
  | { readonly kind: 'item'; readonly owner: JinjaExpr; readonly key: JinjaExpr }
  | {
      readonly kind: 'slice';
      readonly owner: JinjaExpr;
      readonly start: JinjaExpr;
      readonly stop: JinjaExpr;
      readonly step: JinjaExpr;
    }
  | CallExpr
  | { readonly kind: 'filter' | 'test'; readonly operand: JinjaExpr; readonly applied: Application }
  | { readonly kind: 'not' | 'negative' | 'positive'; readonly operand: JinjaExpr }
  | { readonly kind: 'and' | 'or'; readonly left: JinjaExpr; readonly right: JinjaExpr }
  | {
      readonly kind: 'arithmetic';
      readonly operator: ArithmeticOperator;
      readonly left: JinjaExpr;
      readonly right: JinjaExpr;
    }
  | {
      readonly kind: 'compare';
      readonly first: JinjaExpr;
      readonly rest: readonly (readonly [Comparison, JinjaExpr])[];
    }
  | {
      readonly kind: 'conditional';
      readonly test: JinjaExpr;
      readonly then: JinjaExpr;
      readonly otherwise?: JinjaExpr;
      readonly line: number;
    };

export type AssignTarget =
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'attribute'; readonly owner: string; readonly name: string }
  | { readonly kind: 'unpack'; readonly targets: readonly AssignTarget[] };

export interface Parameter {
  readonly name: string;
  readonly fallback?: JinjaExpr;
}

export interface MacroDefinition {
  readonly name: string;
  readonly parameters: readonly Parameter[];
  readonly body: Body;
  /** Every name that the body reads. A macro takes `varargs`, `kwargs` and `caller` only if it reads them. */
  readonly reads: ReadonlySet<string>;
  readonly line: number;
}

export interface IfBranch {
  readonly test: JinjaExpr;
  readonly body: Body;
  readonly line: number;
}

export interface ForLoop {
  readonly kind: 'for';
  readonly target: AssignTarget;
  readonly source: JinjaExpr;
  readonly condition?: JinjaExpr;
  readonly recursive: boolean;
  readonly body: Body;
  readonly otherwise: Body;
}

export type JinjaStatement = { readonly line: number } & (
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'print' | 'do'; readonly value: JinjaExpr }
  | { readonly kind: 'if'; readonly branches: readonly IfBranch[]; readonly otherwise: Body }
  | ForLoop
  | { readonly kind: 'break' | 'continue' }
  | { readonly kind: 'set'; readonly target: AssignTarget; readonly value: JinjaExpr }
  | {
      readonly kind: 'set-block';
      readonly target: AssignTarget;
      readonly filters: readonly Application[];
      readonly body: Body;
    }
  | { readonly kind: 'filter-block'; readonly filters: readonly Application[]; readonly body: Body }
  | { readonly kind: 'with'; readonly bindings: readonly (readonly [AssignTarget, JinjaExpr])[]; readonly body: Body }
  | { readonly kind: 'macro'; readonly macro: MacroDefinition }
  | { readonly kind: 'call-block'; readonly call: CallExpr; readonly caller: MacroDefinition }
);

export type Body = readonly JinjaStatement[];
