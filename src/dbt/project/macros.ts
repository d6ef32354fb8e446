import type { Problem } from '../../estate/index.js';
import { compileTemplate, defineMacro, JinjaError, scanBlocks, type Block, type Callable } from '../../jinja/index.js';
import type { DialectName } from '../../sql/index.js';
import { builtinMacros } from '../builtins/index.js';
import { digest } from '../cache/digest.js';
import type { Issue, Derived, CachedTree } from '../cache/workspace.js';
import type { Package } from './package.js';

/** The package of dbt's own macros. */
export const DBT = 'dbt';

/** A macro's text is cached with its listing, so a render never waits for a file. */
interface Listed {
  readonly name: string;
  readonly line: number;
  readonly source: string;
  readonly digest: string;
}

interface Listing {
  readonly macros: readonly Listed[];
  readonly issues: readonly Issue[];
}

export class Macro {
  readonly id: string;
  readonly name: string;
  readonly line: number;
  readonly source: string;
  private readonly digest: string;
  private compiled: Callable | undefined;

  constructor(
    readonly packageName: string,
    readonly file: string,
    listed: Listed,
  ) {
    this.id = `${packageName}.${listed.name}`;
    this.name = listed.name;
    this.line = listed.line;
    this.source = listed.source;
    this.digest = listed.digest;
  }

  get callable(): Callable {
    const { name, file, source, line } = this;
    return (this.compiled ??= defineMacro({ tag: 'macro', name, file, source, line, body: '', bodyLine: line }));
  }

  /** Its identity in a trace: where it lies does not count. */
  toJSON(): string {
    return `${this.id}:${this.digest}`;
  }
}

export type Macros = ReadonlyMap<string, Macro>;

const TAGS = ['macro', 'test', 'data_test', 'materialization'];

/** A materialisation is never called, only watched for edits, under a name that `Reach` finds for any adapter. */
function macroName({ tag, name, source }: Block): string {
  if (tag !== 'materialization') return tag === 'macro' ? name : `test_${name}`;
  return `${/^[^%]*%[^%]*?adapter\s*=\s*['"]([a-z]+)/.exec(source)?.[1] ?? 'default'}__materialization_${name}`;
}

export function invalidJinja(error: unknown): Issue {
  if (!(error instanceof JinjaError)) throw error;
  const isFault = error.kind === 'syntax';
  return {
    severity: isFault ? 'fault' : 'gap',
    code: isFault ? 'invalid-jinja' : 'unsupported-jinja',
    line: error.line || 1,
    message: `${isFault ? 'This is not valid Jinja' : 'Callisto cannot read this Jinja'}: ${error.message.replace(/\.$/, '')}.`,
    ...(isFault && { fix: 'Close every tag, bracket and quote, and end each block that is opened.' }),
  };
}

function syntaxIssues(block: Block): Issue[] {
  try {
    if (block.tag === 'macro') compileTemplate(block.source, block.file, block.line);
    else compileTemplate(block.body, block.file, block.bodyLine);
    return [];
  } catch (error) {
    return [invalidJinja(error)];
  }
}

function list(text: string, validate: boolean): Derived<Listing> {
  try {
    const blocks = scanBlocks(text, '', TAGS);
    const macros = blocks.map((block) => ({
      name: macroName(block),
      line: block.line,
      source: block.source,
      digest: digest(block.source),
    }));
    return { value: { macros, issues: validate ? blocks.flatMap(syntaxIssues) : [] } };
  } catch (error) {
    return { issue: invalidJinja(error) };
  }
}

/** Projects share folders of macros, and revisions share most files, so a macro is compiled once for them all. */
const made = new WeakMap<Listed, Macro[]>();

function macroOf(packageName: string, file: string, listed: Listed): Macro {
  const known = made.get(listed) ?? [];
  const found = known.find((macro) => macro.packageName === packageName && macro.file === file);
  if (found) return found;
  const macro = new Macro(packageName, file, listed);
  made.set(listed, [...known, macro]);
  return macro;
}

export interface PackageMacros {
  readonly macros: Macros;
  readonly problems: readonly Problem[];
  /** Files whose macros are unknown. */
  readonly unread: readonly string[];
}

export async function readMacros(
  workspace: CachedTree,
  pkg: Package,
  files: readonly string[],
): Promise<PackageMacros> {
  const macros = new Map<string, Macro>();
  const problems: Problem[] = [];
  const unread: string[] = [];
  // A downloaded package's macros are parsed only if they run.
  const kind = pkg.editable ? 'checked-macros' : 'macros';
  for (const [file, outcome] of await workspace.derive(kind, files, (text) => list(text, pkg.editable))) {
    if ('issue' in outcome) {
      problems.push({ ...outcome.issue, file });
      unread.push(file);
      continue;
    }
    problems.push(...outcome.value.issues.map((issue) => ({ ...issue, file })));
    for (const listed of outcome.value.macros) {
      const other = macros.get(listed.name);
      if (other && other.file !== file) {
        const message = `The macro ${listed.name} is also defined in ${other.file}.`;
        const fix = 'Rename or remove one of them.';
        problems.push({ severity: 'fault', code: 'duplicate-name', file, line: listed.line, message, fix });
      }
      macros.set(listed.name, macroOf(pkg.name, file, listed));
    }
  }
  return { macros, problems, unread };
}

const builtins = new Map<DialectName, Macros>();

export function dbtMacros(dialect: DialectName): Macros {
  let macros = builtins.get(dialect);
  if (!macros) {
    const outcome = list(builtinMacros(dialect), false);
    if ('issue' in outcome) throw new Error(`The built-in macros do not parse: ${outcome.issue.message}`);
    macros = new Map(outcome.value.macros.map((listed) => [listed.name, new Macro(DBT, DBT, listed)]));
    builtins.set(dialect, macros);
  }
  return macros;
}
