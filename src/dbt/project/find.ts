import { posix } from 'node:path';
import type { FileTree } from '../inputs.js';

export const PROJECT_FILE = 'dbt_project.yml';

const INSTALLED = /(^|\/)(dbt_packages|dbt_modules|dbt_internal_packages|node_modules|site-packages)\//;

export const isInstalled = (path: string): boolean => INSTALLED.test(path);

/** Joins tree paths. The root is `.`, and nothing ends in a slash. */
export function joinPath(...parts: readonly string[]): string {
  return posix.join(...parts.map((part) => part.replaceAll('\\', '/'))).replace(/(.)\/$/, '$1');
}

export function isInside(path: string, dir: string): boolean {
  return dir === '.' || path.startsWith(`${dir}/`);
}

export function pathIn(dir: string, file: string): string {
  if (!isInside(file, dir)) return posix.relative(`/${dir}`, `/${file}`);
  return dir === '.' ? file : file.slice(dir.length + 1);
}

/**
 * The folders in which a project keeps others that only test it, show it off or are made by tools. Some words count only
 * alone, as `ab_testing` and `ad_target` are in production.
 */
const NOT_DEPLOYED =
  /(^|[/_-])(tests?|examples?|samples?|templates?|fixtures?|venv)($|[/_-])|(^|\/)((testing|demos?|ci|docs|target)([_-]projects?)?($|\/)|\.)|\{\{/i;

/** Each of `dirs` that is a dbt project, and otherwise the projects beneath it. The root may be one and hold others. */
export function findProjects(tree: Pick<FileTree, 'files'>, dirs: readonly string[]): string[] {
  const found = dirs.flatMap((given) => {
    const dir = joinPath(given);
    if (dir !== '.' && tree.files.has(joinPath(dir, PROJECT_FILE))) return [dir];
    const beneath: string[] = [];
    for (const file of tree.files.keys())
      if (isProjectFile(file) && isInside(file, dir) && !INSTALLED.test(pathIn(dir, file)))
        beneath.push(posix.dirname(file));
    const isHelperOf = (outer: string, inner: string) =>
      inner !== outer && isInside(inner, outer) && NOT_DEPLOYED.test(pathIn(outer, inner));
    return beneath.filter((inner) => !beneath.some((outer) => isHelperOf(outer, inner)));
  });
  return [...new Set(found)].sort();
}

/** Where `{% docs %}` blocks are kept. They change no model, but dbt stops when one is missing. */
export const MARKDOWN = /\.md(\.j\w+)?$/i;

/** Whether a file of this name could change what a dbt project builds. */
export function isCodeFile(path: string): boolean {
  return /(\.(sql|py|csv|ya?ml)|(^|\/)\.dbtignore)$/i.test(path);
}

/** Whether a file of this name could matter to a dbt project. */
export const isRelevantFile = (path: string): boolean => isCodeFile(path) || MARKDOWN.test(path);

/** Whether a file of this name could hold a job's `dbt` command. */
export const isJobFile = (path: string): boolean => /(\.(ya?ml|py|sh|tf|toml)|(^|\/)Makefile)$/i.test(path);

/** Whether a file of this name could hold dbt's profiles, or an example of them. */
export const isProfileFile = (path: string): boolean =>
  /(^|\/)(([\w.-]{0,40}[._-])?profiles([._-][\w.-]{0,40})?\.ya?ml([._-]\w+)?|profiles?[._-]\w+\.ya?ml)$/i.test(path);

/** Whether a file of this name could say which adapter is installed. */
export const isRequirementsFile = (path: string): boolean =>
  /(^|\/)([\w.-]{0,40}requirements[\w./-]{0,60}\.(txt|in)|(pyproject|pixi)\.toml|setup\.(py|cfg)|Pipfile(\.lock)?|(poetry|uv|pdm)\.lock|([\w-]+\.)?Dockerfile[\w.-]{0,40}|(environment|conda|meltano|(docker-)?compose)\.ya?ml)$/i.test(
    path,
  );

/** Prose and pictures, which no dbt or plugin takes for code. */
export const isProse = (path: string): boolean =>
  /(\.(txt|rst|png|jpe?g|gif|svg|pdf)|(^|\/)(readme|license|codeowners))$/i.test(path) || MARKDOWN.test(path);

/** Tells which of a repository's files an analysis is shown. In a project's folder, a file of any kind may matter. */
export function analysedAmong(paths: Iterable<string>): (path: string) => boolean {
  const dirs = [...paths]
    .filter((path) => posix.basename(path) === PROJECT_FILE && !isInstalled(path))
    .map((path) => posix.dirname(path));
  return (path) =>
    isRelevantFile(path) ||
    (!isInstalled(path) &&
      (isJobFile(path) ||
        isProfileFile(path) ||
        isRequirementsFile(path) ||
        (!isProse(path) && dirs.some((dir) => isInside(path, dir)))));
}

export const isProjectFile = (file: string): boolean => file === PROJECT_FILE || file.endsWith(`/${PROJECT_FILE}`);
