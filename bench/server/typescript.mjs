// Module hooks that let a benchmark import the tests' GitHub double, which is in TypeScript.
import { readFile } from 'node:fs/promises';
import { transform } from '@swc/core';

export function resolve(specifier, context, next) {
  const isSibling = context.parentURL?.endsWith('.ts') && specifier.startsWith('.');
  return next(isSibling ? specifier.replace(/\.js$/, '.ts') : specifier, context);
}

export async function load(url, context, next) {
  if (!url.endsWith('.ts')) return next(url, context);
  const jsc = { target: 'es2023', parser: { syntax: 'typescript' } };
  const { code } = await transform(await readFile(new URL(url), 'utf8'), { jsc });
  return { format: 'module', source: code, shortCircuit: true };
}
