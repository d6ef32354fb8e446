import { Callable, Dict, HostObject, hostFunction, hostRecord, toText, type Value } from '../../jinja/index.js';
import { DIALECT, type DialectName } from '../../sql/index.js';
import { quote } from './relation.js';

const KINDS: Readonly<Record<string, RegExp>> = {
  is_string: /^(text|string|(var)?char|character( varying)?|n(var)?char)$/i,
  is_integer: /^((tiny|small|big|huge|byte)?int(eger|2|4|8|64)?|(small|big)?serial)$/i,
  is_numeric: /^((big)?numeric|decimal|number)$/i,
  is_float: /^(real|float(4|8|64)?|double( precision)?)$/i,
};

function translateType(type: string, dialect: DialectName): string {
  return DIALECT[dialect].adapter.typeLabels[type.toUpperCase()] ?? type;
}

/** dbt's `Column`. */
export class DbtColumn extends HostObject {
  readonly typeName = 'Column';

  /** `type` is called only when the template needs it, as it may have to be guessed. */
  constructor(
    private readonly dialect: DialectName,
    readonly name: string,
    private readonly type: () => string,
  ) {
    super();
  }

  attribute(name: string): Value | undefined {
    switch (name) {
      case 'name':
      case 'column':
        return this.name;
      case 'quoted':
        return quote(this.name, this.dialect);
      case 'data_type':
        return this.type();
      case 'dtype':
        return this.baseType();
      case 'char_size':
      case 'numeric_precision':
        return this.size(0);
      case 'numeric_scale':
        return this.size(1);
      case 'mode':
        return 'NULLABLE';
      case 'fields':
        return [];
      case 'flatten':
        return new Callable(name, () => [this]);
      case 'string_size':
        return new Callable(name, () => this.size(0) ?? 256);
      case 'literal':
        return hostFunction(name, ['value'], ([value]) => `${toText(value)}::${this.type()}`);
      case 'is_number':
        return new Callable(name, () => ['is_integer', 'is_numeric', 'is_float'].some((kind) => this.isKind(kind)));
      default:
        return Object.hasOwn(KINDS, name) ? new Callable(name, () => this.isKind(name)) : undefined;
    }
  }

  override repr(): string {
    return `<Column ${this.name}>`;
  }

  override equals(other: Value): boolean {
    return other instanceof DbtColumn && other.name === this.name;
  }

  override asDict(): Dict {
    return new Dict([
      ['column', this.name],
      ['dtype', this.baseType()],
    ]);
  }

  private baseType(): string {
    return this.type().replace(/\s*\(.*/s, '');
  }

  private size(index: number): number | null {
    const size = /\((\d+)(?:, *(\d+))?\)/.exec(this.type())?.[index + 1];
    return size === undefined ? null : Number(size);
  }

  private isKind(kind: string): boolean {
    return KINDS[kind]?.test(this.baseType()) ?? false;
  }
}

export function textType(dialect: DialectName): string {
  return translateType('STRING', dialect);
}

/** `api.Column`. */
export function columnClass(dialect: DialectName): HostObject {
  const create = (name: string, typeOf: (type: string) => string) =>
    new Callable(name, ([column, type], kwargs) => {
      const written = toText(type ?? kwargs.get('dtype') ?? '');
      return new DbtColumn(dialect, toText(column ?? kwargs.get('column') ?? ''), () => typeOf(written));
    });
  const translate = (type: string) => translateType(type, dialect);
  const attributes = {
    create: create('create', translate),
    from_description: create('from_description', String),
    translate_type: hostFunction('translate_type', ['dtype'], ([type]) => translate(toText(type))),
    string_type: hostFunction('string_type', ['size'], ([size]) => `character varying(${toText(size)})`),
    numeric_type: hostFunction('numeric_type', ['dtype', 'precision', 'scale'], ([type, precision, scale]) =>
      precision === null || scale === null ? type : `${toText(type)}(${toText(precision)},${toText(scale)})`,
    ),
  };
  return hostRecord('Column', attributes, create('Column', String));
}
