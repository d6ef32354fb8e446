/** Code that dbt runs around a model's query. We do not analyse it, but we must notice when it changes. */
import type { Build, UnanalysedCode } from '../../estate/index.js';
import type { Workspace } from '../cache/workspace.js';
import { Reach, wordsIn } from '../context/reach.js';
import { PROJECT_HOOKS } from '../passes/hooks.js';
import { NAMING_MACROS } from '../passes/names.js';
import { lineOf, textsOf } from '../project/data.js';
import { joinPath } from '../project/find.js';
import type { Node } from '../project/node.js';
import type { Member, Project } from '../project/project.js';

/** The macros of dbt's own materialisations that a project may override. */
const CALLED_BY = new Map([
  ['view', 'create_view_as get_create_view_as_sql'],
  ['table', 'create_table_as get_create_table_as_sql'],
  [
    'incremental',
    'create_table_as get_create_table_as_sql get_merge_sql get_delete_insert_merge_sql get_insert_overwrite_merge_sql get_incremental_merge_sql',
  ],
  [
    'snapshot',
    'create_table_as snapshot_merge_sql snapshot_staging_table build_snapshot_table snapshot_hash_arguments snapshot_get_time',
  ],
  ['seed', 'create_csv_table load_csv_rows'],
]);

const reaches = new WeakMap<Member, Reach>();

function reachedBy(project: Project, member: Member, text: string): string {
  const reach = reaches.get(member) ?? new Reach(project, member);
  reaches.set(member, reach);
  return reach.digest(wordsIn(text).join(' '));
}

const jinjaOf = (hooks: readonly string[]): string[] => hooks.filter((hook) => hook.includes('{'));

/** Digest of the macros and vars that a node's materialisation and hooks could use. */
export function machineryOf({ project, member }: Node, build: Omit<Build, 'machinery'>): string {
  const { materialized, incrementalStrategy = 'default', snapshot, preHooks, postHooks } = build;
  const strategies = `get_incremental_${incrementalStrategy.replace('+', '_')}_sql snapshot_${snapshot?.strategy}_strategy`;
  const stored = materialized === 'incremental' || snapshot ? strategies : '';
  const called = [`materialization_${materialized}`, CALLED_BY.get(materialized) ?? '', stored];
  return reachedBy(project, member, [...called, ...jinjaOf([...preHooks, ...postHooks])].join(' '));
}

/** Their work is to name relations differently under each target, and we see the names under one. */
function namingMacros(project: Project, member: Member): UnanalysedCode[] {
  return NAMING_MACROS.flatMap((word) => project.macros.get(member.name)?.get(word) ?? []).map(
    ({ id, name, file, line }) => ({
      name: `macro ${id}`,
      file,
      line,
      statements: [],
      digest: reachedBy(project, member, name),
      conditional: true,
    }),
  );
}

export function projectMachinery(workspace: Workspace, project: Project): UnanalysedCode[] {
  return project.members
    .filter(({ editable }) => editable)
    .flatMap((member) => {
      const { name, dir, file, settings } = member;
      const hooks = PROJECT_HOOKS.flatMap((key) => {
        const statements = textsOf(settings[key]);
        const digest = reachedBy(project, member, jinjaOf(statements).join(' '));
        return statements.length > 0
          ? [{ name: `${key} of ${name}`, file, line: lineOf(settings[key]), statements, digest }]
          : [];
      });
      const functions = textsOf(settings['function-paths'] ?? 'functions')
        .flatMap((folder) => workspace.under(joinPath(dir, folder)))
        .filter((path) => /\.(sql|py)$/.test(path))
        .map((path) => ({
          name: `function in ${path}`,
          file: path,
          line: 1,
          statements: [],
          digest: workspace.contentId(path),
        }));
      return [...hooks, ...functions, ...namingMacros(project, member)];
    });
}
