import type { DialectName } from '../sql/index.js';
import type { Location } from './asset.js';

export const TARGET_PARTS = ['dialect', 'name', 'database', 'schema'] as const;

export type TargetPart = (typeof TARGET_PARTS)[number];

/** What gave a value. */
export interface Origin {
  readonly kind: 'settings' | 'profile' | 'requirements' | 'sql' | 'default';
  readonly file?: string;
}

/** Where production builds a project, and how we know. */
export interface ProjectTarget {
  readonly dialect: DialectName;
  readonly target: { readonly name: string; readonly database: string; readonly schema: string };
  /** The output that was read. */
  readonly profile?: Location;
  /** Present only for an adapter that we do not know. */
  readonly adapter?: string;
  /** The parts that are only a guess. */
  readonly assumed: readonly TargetPart[];
  readonly origins: Readonly<Record<TargetPart, Origin>>;
  /** Sentences on why a profile could not be used. */
  readonly notes?: readonly string[];
}

/** A project in a history that an earlier release indexed has only its name and folder. */
export interface EstateProject extends Partial<ProjectTarget> {
  readonly name: string;
  readonly dir: string;
}

/** An estate, or anything else that knows its projects. */
export interface Dialects {
  /** For what belongs to no one project. */
  readonly dialect: DialectName;
  readonly projects?: readonly EstateProject[];
}

/** The dialect of the project that builds an asset, or else of the one that holds its file. */
export function dialectOf(
  { dialect, projects = [] }: Dialects,
  asset: { readonly project?: string; readonly location?: Location } | undefined,
): DialectName {
  const holds = ({ dir }: EstateProject) =>
    asset?.project === undefined ? asset?.location?.file.startsWith(`${dir}/`) : asset.project === dir;
  return projects.findLast(holds)?.dialect ?? dialect;
}
