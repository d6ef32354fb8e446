import {
  Callable,
  Dict,
  fromJson,
  getItem,
  HostObject,
  hostFunction,
  hostRecord,
  isTruthy,
  toText,
  Undefined,
  type Kwargs,
  type Value,
} from '../../jinja/index.js';
import { DIALECT, type DialectName } from '../../sql/index.js';
import { flagOf, type Data } from '../project/data.js';
import type { NameParts, RelationName } from '../project/node.js';

export const EPHEMERAL_PREFIX = '__dbt__cte__';

const PARTS = ['database', 'schema', 'identifier'] as const;
type Part = (typeof PARTS)[number];

function eachPart<T>(value: (part: Part, index: number) => T): NameParts<T> {
  return { database: value('database', 0), schema: value('schema', 1), identifier: value('identifier', 2) };
}

const ALL = eachPart(() => true);

export function quotePolicy(dialect: DialectName, ...levels: readonly Data[]): NameParts<boolean> {
  const synonyms = { database: 'project', schema: 'dataset', identifier: 'identifier' };
  return eachPart((part) =>
    levels.reduce(
      (quoted, level) => flagOf(level[part] ?? level[synonyms[part]]) ?? quoted,
      DIALECT[dialect].adapter.quotesByDefault,
    ),
  );
}

export function quote(text: string, dialect: DialectName): string {
  const mark = DIALECT[dialect].quote;
  return mark + text + mark;
}

export function renderName(name: RelationName, dialect: DialectName, included = ALL): string {
  // A loop, as this runs for every reference.
  let rendered: string | undefined;
  for (const part of PARTS) {
    const text = name[part];
    if (text === null || !included[part]) continue;
    const written = name.quoted[part] ? quote(text, dialect) : text;
    rendered = rendered === undefined ? written : `${rendered}.${written}`;
  }
  return rendered ?? '';
}

const isAbsent = (value: Value | undefined) => value === undefined || value === null || value instanceof Undefined;
const optionalText = (value: Value | undefined) => (isAbsent(value) ? null : toText(value ?? ''));

function policyWith(policy: NameParts<boolean>, changes: (part: Part, index: number) => Value | undefined) {
  return eachPart((part, index) => {
    const value = changes(part, index);
    return isAbsent(value) ? policy[part] : isTruthy(value ?? null);
  });
}

function policyFrom(policy: NameParts<boolean>, changes: Value | undefined): NameParts<boolean> {
  return changes instanceof Dict ? policyWith(policy, (part) => changes.get(part)) : policy;
}

/** dbt's `Relation`. */
export class Relation extends HostObject {
  readonly typeName = 'Relation';

  constructor(
    readonly dialect: DialectName,
    readonly name: RelationName,
    readonly type: string | null = null,
    private readonly included = ALL,
  ) {
    super();
  }

  /** What `ref` gives for an ephemeral model: the name of the CTE that dbt would add. */
  static ephemeral(dialect: DialectName, identifier: string): Relation {
    const name = { database: null, schema: null, identifier: EPHEMERAL_PREFIX + identifier };
    return new Relation(dialect, { ...name, quoted: eachPart(() => false) }, 'cte');
  }

  attribute(name: string): Value | undefined {
    switch (name) {
      case 'database':
      case 'project':
        return this.name.database;
      case 'schema':
      case 'dataset':
        return this.name.schema;
      case 'identifier':
      case 'name':
      case 'table':
        return this.name.identifier;
      case 'type':
        return this.type;
      case 'is_table':
      case 'is_view':
      case 'is_cte':
      case 'is_materialized_view':
      case 'is_dynamic_table':
        return name === `is_${this.type}`;
      case 'path':
        return fromJson(eachPart((part) => this.name[part]));
      case 'quote_policy':
        return fromJson(this.name.quoted);
      case 'include_policy':
        return fromJson(this.included);
      case 'metadata':
        return fromJson({ type: 'BaseRelation' });
      default:
        return this.method(name);
    }
  }

  private method(name: string): Value | undefined {
    const { dialect } = this;
    const policy = (current: NameParts<boolean>, args: readonly Value[], kwargs: Kwargs) =>
      policyWith(current, (part, index) => kwargs.get(part) ?? args[index]);
    switch (name) {
      case 'render':
      case 'render_limited':
        return new Callable(name, () => this.text());
      // Athena's statements of upkeep take no quotes, and its DDL takes Hive's.
      case 'render_pure':
        return new Callable(name, () => this.with({ quoted: eachPart(() => false) }).text());
      case 'render_hive':
        return new Callable(name, () => this.with({ database: null }).text().replaceAll('"', '`'));
      case 'get':
        return hostFunction(
          name,
          ['key', 'default?'],
          ([key, fallback = null]) => this.attribute(toText(key)) ?? fallback,
        );
      case 'quoted':
        return hostFunction(name, ['identifier'], ([text]) => quote(toText(text), dialect));
      case 'include':
        return new Callable(name, (args, kwargs) => this.with({}, policy(this.included, args, kwargs)));
      case 'quote':
        return new Callable(name, (args, kwargs) => this.with({ quoted: policy(this.name.quoted, args, kwargs) }));
      case 'without_identifier':
        return new Callable(name, () => this.with({ identifier: null }));
      case 'replace_path':
        return new Callable(name, (_, kwargs) => this.withPath(new Dict(kwargs)));
      case 'incorporate':
        return new Callable(name, (_, kwargs) => {
          const moved = this.withPath(kwargs.get('path')).name;
          const quoted = policyFrom(moved.quoted, kwargs.get('quote_policy'));
          const included = policyFrom(this.included, kwargs.get('include_policy'));
          return new Relation(dialect, { ...moved, quoted }, optionalText(kwargs.get('type')) ?? this.type, included);
        });
      case 'information_schema':
      case 'information_schema_only':
        return hostFunction(name, ['view_name?'], ([view]) => {
          const place = this.with({
            identifier: null,
            ...(DIALECT[dialect].adapter.informationSchemaIn === 'database' && { schema: null }),
          }).text();
          return [place, 'INFORMATION_SCHEMA', optionalText(view)].filter(Boolean).join('.');
        });
      case 'create':
        return relationFactory(dialect);
      default:
        return undefined;
    }
  }

  override text(): string {
    return renderName(this.name, this.dialect, this.included);
  }

  override repr(): string {
    return `<Relation ${this.text()}>`;
  }

  override equals(other: Value): boolean {
    return other instanceof Relation && other.text() === this.text();
  }

  override hashKey(): string {
    return this.text();
  }

  override truthy(): boolean {
    return true;
  }

  override asDict(): Dict {
    return new Dict(['path', 'type', 'quote_policy', 'include_policy'].map((key) => [key, getItem(this, key)]));
  }

  private with(changes: Partial<RelationName>, included = this.included): Relation {
    return new Relation(this.dialect, { ...this.name, ...changes }, this.type, included);
  }

  private withPath(path: Value | undefined): Relation {
    if (!(path instanceof Dict)) return this;
    return this.with(eachPart((part) => (path.has(part) ? optionalText(path.get(part)) : this.name[part])));
  }
}

export function namePartsOf(args: readonly Value[], kwargs: Kwargs): NameParts<string | null> {
  return eachPart((part, index) => optionalText(kwargs.get(part) ?? args[index]));
}

function relationFactory(dialect: DialectName): Callable {
  return new Callable('create', (args, kwargs) => {
    const quoted = policyFrom(quotePolicy(dialect), kwargs.get('quote_policy'));
    const type = optionalText(kwargs.get('type') ?? args[3]);
    const included = policyFrom(ALL, kwargs.get('include_policy'));
    return new Relation(dialect, { ...namePartsOf(args, kwargs), quoted }, type, included);
  });
}

/** `api.Relation`. */
export function relationClass(dialect: DialectName): HostObject {
  return hostRecord('Relation', {
    create: relationFactory(dialect),
    add_ephemeral_prefix: hostFunction('add_ephemeral_prefix', ['name'], ([name]) => EPHEMERAL_PREFIX + toText(name)),
    Table: 'table',
    View: 'view',
    CTE: 'cte',
  });
}
