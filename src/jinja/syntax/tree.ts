import type { ArithmeticOperator, Float } from '../values/value.js';

export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | 'not in';

export interface Arguments {
  readonly positional: readonly Expr[];
  readonly named: readonly (readonly [string, Expr])[];
  /** `*args` and `**kwargs`. */
  readonly star?: Expr;
  readonly doubleStar?: Expr;
}

/** A filter or test, without its operand. */
export interface Application {
  readonly name: string;
  readonly args: Arguments;
}

export interface CallExpr {
  readonly kind: 'call';
  readonly callee: Expr;
  readonly args: Arguments;
  readonly line: number;
}

export type Expr =
  | { readonly kind: 'constant'; readonly value: null | boolean | number | bigint | string | Float }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'list' | 'tuple' | 'concat'; readonly items: readonly Expr[] }
  | { readonly kind: 'dict'; readonly entries: readonly (readonly [Expr, Expr])[] }
  | { readonly kind: 'attribute'; readonly owner: Expr; readonly name: string }
  | { readonly kind: 'item'; readonly owner: Expr; readonly key: Expr }
  | { readonly kind: 'slice'; readonly owner: Expr; readonly start: Expr; readonly stop: Expr; readonly step: Expr }
  | CallExpr
  | { readonly kind: 'filter' | 'test'; readonly operand: Expr; readonly applied: Application }
  | { readonly kind: 'not' | 'negative' | 'positive'; readonly operand: Expr }
  | { readonly kind: 'and' | 'or'; readonly left: Expr; readonly right: Expr }
  | { readonly kind: 'arithmetic'; readonly operator: ArithmeticOperator; readonly left: Expr; readonly right: Expr }
  | { readonly kind: 'compare'; readonly first: Expr; readonly rest: readonly (readonly [Comparison, Expr])[] }
  | {
      readonly kind: 'conditional';
      readonly test: Expr;
      readonly then: Expr;
      readonly otherwise?: Expr;
      readonly line: number;
    };

export type Target =
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'attribute'; readonly owner: string; readonly name: string }
  | { readonly kind: 'unpack'; readonly targets: readonly Target[] };

export interface Parameter {
  readonly name: string;
  readonly fallback?: Expr;
}

export interface MacroDefinition {
  readonly name: string;
  readonly parameters: readonly Parameter[];
  readonly body: Body;
  /** Every name that the body reads. A macro takes `varargs`, `kwargs` and `caller` only if it reads them. */
  readonly reads: ReadonlySet<string>;
  readonly line: number;
}

export interface Branch {
  readonly test: Expr;
  readonly body: Body;
  readonly line: number;
}

export interface ForLoop {
  readonly kind: 'for';
  readonly target: Target;
  readonly source: Expr;
  readonly condition?: Expr;
  readonly recursive: boolean;
  readonly body: Body;
  readonly otherwise: Body;
}

export type Statement = { readonly line: number } & (
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'print' | 'do'; readonly value: Expr }
  | { readonly kind: 'if'; readonly branches: readonly Branch[]; readonly otherwise: Body }
  | ForLoop
  | { readonly kind: 'break' | 'continue' }
  | { readonly kind: 'set'; readonly target: Target; readonly value: Expr }
  | {
      readonly kind: 'set-block';
      readonly target: Target;
      readonly filters: readonly Application[];
      readonly body: Body;
    }
  | { readonly kind: 'filter-block'; readonly filters: readonly Application[]; readonly body: Body }
  | { readonly kind: 'with'; readonly bindings: readonly (readonly [Target, Expr])[]; readonly body: Body }
  | { readonly kind: 'macro'; readonly macro: MacroDefinition }
  | { readonly kind: 'call-block'; readonly call: CallExpr; readonly caller: MacroDefinition }
);

export type Body = readonly Statement[];
