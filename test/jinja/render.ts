import {
  compileTemplate,
  defineMacro,
  JinjaError,
  pythonModules,
  RETURN,
  scanBlocks,
  Session,
  type SessionOptions,
  type Value,
} from '../../src/jinja/index.js';

export const NOW = new Date('2024-03-10T12:30:45Z');

interface Setup extends Partial<SessionOptions> {
  macros?: string;
  values?: Record<string, Value>;
}

export function sessionWith({ macros = '', values = {}, ...options }: Setup = {}) {
  const globals = new Map<string, Value>(Object.entries({ return: RETURN, ...pythonModules(() => NOW), ...values }));
  for (const block of scanBlocks(macros, 'macros.sql', ['macro', 'test'])) globals.set(block.name, defineMacro(block));
  return new Session({ globals: (name) => globals.get(name), ...options });
}

export function render(source: string, setup?: Setup) {
  return sessionWith(setup).render(compileTemplate(source, 'model.sql')).text;
}

export function errorOf(source: string, setup?: Setup) {
  try {
    render(source, setup);
  } catch (error) {
    if (error instanceof JinjaError) return error;
    throw error;
  }
  throw new Error(`Expected an error from ${source}`);
}
