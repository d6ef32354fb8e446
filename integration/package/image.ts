// Runs the Dockerfile's steps with no container engine. Each stage's file system is a folder.
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { CHECKOUT, type Installation, run, scratch, SHELL_ENV } from './machine.js';

const IS_ROOT = process.getuid() === 0;

const linesOf = (file: string): string[] =>
  fs
    .readFileSync(file, 'utf8')
    .replaceAll('\\\n', '')
    .split('\n')
    .filter((line) => line.trim() !== '' && !line.startsWith('#'));

function copy(source: string, target: string): void {
  const isFolder = fs.statSync(source).isDirectory();
  fs.mkdirSync(isFolder ? target : path.dirname(target), { recursive: true });
  run(['cp', '-a', isFolder ? `${source}/.` : source, target]);
}

/** What .dockerignore lets through: it shuts out everything, and then lists paths. */
function buildContext(clone: string): string {
  const context = scratch();
  const allowed = linesOf(path.join(clone, '.dockerignore')).filter((line) => line.startsWith('!'));
  for (const line of allowed) copy(path.join(clone, line.slice(1)), path.join(context, line.slice(1)));
  return context;
}

class Stage {
  readonly root = scratch();
  private readonly prefix = `${this.root}/usr/local`;
  readonly variables: Record<string, string> = { PATH: `${this.prefix}/bin:/usr/bin:/bin` };
  /** The instructions that only describe the container, by name. */
  readonly declared: Record<string, string> = {};
  private workdir = this.root;

  /** conda-forge's build of the same Node stands in for the base image. */
  constructor(image: string) {
    const packages = [`nodejs=${/^node:(\d+)-/.exec(image)[1]}`, 'tini'];
    run(['micromamba', 'create', '-y', '-p', this.prefix, '--override-channels', '-c', 'conda-forge', ...packages]);
  }

  apply(instruction: string, text: string, sources: ReadonlyMap<string, string>): void {
    if (instruction === 'WORKDIR') fs.mkdirSync((this.workdir = this.inside(text)), { recursive: true });
    else if (instruction === 'COPY') this.copyIn(text.split(/\s+/), sources);
    else if (instruction === 'RUN') this.runStep(text);
    else if (instruction === 'ENV') {
      const pairs = this.inside(text).split(/\s+/);
      Object.assign(this.variables, Object.fromEntries(pairs.map((pair) => pair.split('='))));
    } else if (['USER', 'VOLUME', 'EXPOSE', 'HEALTHCHECK', 'ENTRYPOINT', 'CMD'].includes(instruction)) {
      this.declared[instruction] = text;
    } else throw new Error(`Cannot run ${instruction} directly. Add it to integration/package/image.ts.`);
  }

  private inside(text: string): string {
    return text.replaceAll(/(?<=^|[\s=])\//g, `${this.root}/`);
  }

  private copyIn(words: string[], sources: ReadonlyMap<string, string>): void {
    const from = sources.get(words[0].startsWith('--from=') ? words.shift().slice('--from='.length) : '');
    const target = words.pop();
    for (const source of words) {
      const name = target.endsWith('/') && fs.statSync(path.join(from, source)).isFile() ? path.basename(source) : '';
      copy(path.join(from, source), path.resolve(this.workdir, this.inside(target), name));
    }
  }

  private runStep(script: string): void {
    // It would change this machine, which has git already. tini comes from conda-forge.
    if (script.startsWith('apt-get ')) return;
    // Only root may give a file away.
    const allowed = IS_ROOT ? script : script.replaceAll(/ --(owner|group)=\d+/g, '');
    const env = { ...SHELL_ENV, ...this.variables, npm_config_nodedir: this.prefix };
    run(['sh', '-c', this.inside(allowed)], { cwd: this.workdir, env });
  }
}

/** The container that `docker compose up` would start from HEAD. */
export function buildImage(): Installation {
  const clone = scratch();
  run(['git', 'clone', '--quiet', CHECKOUT, clone]);
  const sources = new Map([['', buildContext(clone)]]);
  let stage: Stage;
  for (const line of linesOf(path.join(clone, 'Dockerfile'))) {
    const [, instruction, text] = /^(\w+) (.*)$/.exec(line);
    if (instruction === 'FROM') sources.set(text.split(' AS ').at(-1), (stage = new Stage(text)).root);
    else stage.apply(instruction, text, sources);
  }

  const { USER, ENTRYPOINT, CMD, HEALTHCHECK } = stage.declared;
  const [uid, gid] = USER.split(':').map(Number);
  if (!(uid > 0)) throw new Error(`The image's user is ${USER}, which may be root.`);
  const { healthcheck } = parse(fs.readFileSync(path.join(clone, 'docker-compose.yml'), 'utf8')).services.callisto;
  return {
    command: JSON.parse(ENTRYPOINT),
    // tini would warn that it is not the first process.
    env: { ...stage.variables, TINI_VERBOSITY: '0' },
    ...(IS_ROOT && { uid, gid }),
    serve: JSON.parse(CMD),
    healthChecks: [JSON.parse(HEALTHCHECK.split(' CMD ')[1]), healthcheck.test.slice(1)],
  };
}
