import { compileExpression, JinjaError, Session, toJson, Callable, Dict, toText } from '../../jinja/index.js';
import { dataOf, type Data } from '../project/data.js';
import type { PlacedReference, Reference } from '../project/node.js';

export interface LiteralCalls {
  readonly references: readonly PlacedReference[];
  readonly configCalls: readonly Data[];
}

const MAX_CALL_LENGTH = 4000;
/** Each costs a scan of that length, and a file with this many is past saving. */
const MAX_UNCLOSED_CALLS = 100;

/** The call that opens at `start`, up to its closing bracket. */
function callAt(text: string, start: number): string | undefined {
  const window = text.slice(start, start + MAX_CALL_LENGTH);
  let depth = 0;
  for (const { 0: token, index } of window.matchAll(/"[^"\n]*"|'[^'\n]*'|#.*|[()]/g)) {
    if (token === '(') depth++;
    else if (token === ')' && --depth === 0) return window.slice(0, index + 1);
  }
  return undefined;
}

const withoutComments = (code: string) => code.replace(/("[^"\n]*"|'[^'\n]*')|#.*/g, '$1');

/**
 * Finds the `ref`, `source` and `config` calls whose arguments are literals, without running the code around them.
 * Python's literals are also Jinja's.
 */
export function literalCalls(code: string, language: 'jinja' | 'python', firstLine = 1): LiteralCalls {
  const text = language === 'python' ? withoutComments(code) : code;
  const opening = language === 'python' ? /(?<=\bdbt\.)(ref|source|config)\s*\(/g : /\b(ref|source|config)\s*\(/g;
  const references: PlacedReference[] = [];
  const configCalls: Data[] = [];
  let [line, counted] = [firstLine, 0];
  const note = (reference: Reference) => references.push({ ...reference, line });
  const globals = (callee: string) =>
    new Callable(callee, (args, kwargs) => {
      const [first, second] = args;
      if (callee === 'config') {
        const literals = [...kwargs].filter(([, value]) => !(value instanceof Callable));
        configCalls.push(dataOf(toJson(new Dict(literals))));
      } else if (callee === 'source' && typeof first === 'string' && typeof second === 'string') {
        note({ kind: 'source', source: first, name: second });
      } else if (callee === 'ref' && typeof first === 'string') {
        const version = kwargs.get('v') ?? kwargs.get('version');
        const names = typeof second === 'string' ? { package: first, name: second } : { name: first };
        note({ kind: 'ref', ...names, ...(version !== undefined && { version: toText(version) }) });
      }
      return null;
    });
  const session = new Session({ globals });
  let unclosed = 0;
  for (const { index } of text.matchAll(opening)) {
    const call = callAt(text, index);
    if (call === undefined && ++unclosed > MAX_UNCLOSED_CALLS) break;
    line += text.slice(counted, index).split('\n').length - 1;
    counted = index;
    try {
      session.evaluate(compileExpression(call ?? '', ''));
    } catch (error) {
      if (!(error instanceof JinjaError)) throw error;
    }
  }
  return { references, configCalls };
}
