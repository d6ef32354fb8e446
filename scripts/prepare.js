// npm runs this after an install in the checkout, before it packs, and when it installs from a git URL.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const { npm_command, npm_config_global } = process.env;

if (existsSync('node_modules/typescript')) {
  process.exitCode = spawnSync('npm run --silent build', { shell: true, stdio: 'inherit' }).status ?? 1;
} else if (npm_config_global === 'true' || npm_command === 'pack') {
  console.error(`Callisto cannot be built, as its development dependencies are not installed.
In a checkout, run \`npm ci\` first. With --global and a git URL npm never installs them:
run \`npm pack GIT_URL\`, and then \`npm install --global\` on the file that it writes.`);
  process.exitCode = 1;
} else {
  console.error('Callisto was not built, as the install left its development dependencies out.');
}
