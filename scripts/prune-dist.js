// tsc never deletes, so the output of a source that was moved or removed would be packed.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';

const BUNDLE = path.join('web', 'public', path.sep);

for (const file of readdirSync('dist', { recursive: true })) {
  const isCompiled = file.endsWith('.js') && !file.startsWith(BUNDLE);
  if (isCompiled && !existsSync(path.join('src', file.replace(/js$/, 'ts')))) rmSync(path.join('dist', file));
}
