// Bundles the web app, with its libraries and fonts, into what the server serves.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

const outdir = 'dist/web/public';

rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: ['main.tsx', 'index.html', 'favicon.svg'].map((file) => `src/web/client/${file}`),
  outdir,
  bundle: true,
  splitting: true,
  format: 'esm',
  minify: true,
  chunkNames: 'assets/[name]-[hash]',
  assetNames: 'assets/[name]-[hash]',
  loader: { '.html': 'copy', '.svg': 'copy', '.woff2': 'file' },
  logLevel: 'warning',
});
