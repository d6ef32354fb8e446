import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll } from '@jest/globals';

/** A string or buffer is a file, `{ link }` a symbolic link, and null removes. */
export type Files = Record<string, string | Buffer | { link: string } | null>;

const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'callisto-test-')));
afterAll(() => fs.rmSync(root, { recursive: true, force: true }));

export function write(dir: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(dir, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.rmSync(file, { recursive: true, force: true });
    if (typeof content === 'string' || Buffer.isBuffer(content)) fs.writeFileSync(file, content);
    else if (content) fs.symlinkSync(content.link, file);
  }
  return dir;
}

/** A new folder, removed when the test file ends. */
export const folder = (files: Files = {}) => write(fs.mkdtempSync(path.join(root, 'd')), files);

export const git = (dir: string, ...args: string[]) =>
  execFileSync('git', ['-C', dir, '-c', 'user.name=dev', '-c', 'user.email=dev@example.com', ...args], {
    encoding: 'utf8',
    stdio: 'pipe',
    env: { ...process.env, GIT_CONFIG_GLOBAL: os.devNull },
  }).trim();

export function commit(dir: string, files: Files) {
  git(write(dir, files), 'add', '-A');
  git(dir, 'commit', '-q', '--allow-empty', '-m', 'change');
  return git(dir, 'rev-parse', 'HEAD');
}

/** A repository on `main`, with `files` as its first commit if there are any. */
export function repository(files?: Files, ...initOptions: string[]) {
  const dir = folder();
  git(dir, 'init', '-q', '-b', 'main', ...initOptions);
  if (files) commit(dir, files);
  return dir;
}

export function clone(source: string, ...options: string[]) {
  const dir = folder();
  git(dir, 'clone', '-q', ...options, `file://${source}`, '.');
  return dir;
}
