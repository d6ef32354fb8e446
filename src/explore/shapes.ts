/** What the explorer's use cases return. Plain JSON; times are milliseconds since the epoch. */
import type { AnswerNode, Reached } from '../ask/index.js';
import type { Asset, Problem } from '../estate/index.js';
import type { Metric, VersionRuns } from '../impact/index.js';
import type { Commit, Origin, Run, VersionComparison } from '../runtime/index.js';

export type Direction = 'up' | 'down';

/** A table, a reader, or a column of a table. */
export interface Place {
  readonly asset: string;
  readonly column?: string;
}

export interface Match extends Place, Pick<AnswerNode, 'name' | 'kind' | 'type'> {
  /** Its relation, where it has one. */
  readonly detail?: string;
}

export interface EstateSummary {
  /** Absent for a work tree. */
  readonly commit?: Commit;
  /** The time of the first commit; absent without a history. */
  readonly since?: number;
  readonly counts: Readonly<Record<'models' | 'sources' | 'columns', number>>;
  /** The most connected models. */
  readonly hubs: readonly (Match & { readonly inputs: number; readonly readers: number })[];
  readonly unmapped: readonly string[];
  /** Questions about this estate that can be answered. */
  readonly questions: readonly string[];
}

export interface GraphNode extends Omit<AnswerNode, 'column'> {
  readonly materialized?: string;
  /** `unmapped`: something refers to it, but neither its columns nor its writer are known. */
  readonly status: Asset['status'] | 'unmapped';
  /** The focus lists all its columns, and the others those on the path. */
  readonly columns: readonly string[];
  /** How many of its direct neighbours are not drawn. */
  readonly hidden: Readonly<Record<Direction, number>>;
}

export interface Link extends Pick<Reached, 'via' | 'evidence' | 'job'> {
  readonly from: Place;
  readonly to: Place;
}

export interface Neighbourhood {
  readonly focus: Place;
  readonly nodes: readonly GraphNode[];
  /** Between whole nodes, each with its strongest evidence. */
  readonly edges: readonly Link[];
  /** What feeds the focus's column, and what it feeds. */
  readonly path: readonly Link[];
  /** The path goes on beyond what is drawn. */
  readonly pathCut: boolean;
}

export interface AssetDetail extends Omit<AnswerNode, 'column'>, Pick<GraphNode, 'materialized' | 'status'> {
  readonly relation?: string;
  readonly columns: readonly { readonly name: string; readonly type?: string }[];
  /** It may have more columns than those. */
  readonly open: boolean;
  /** As rendered. */
  readonly sql: readonly { readonly branch: 'full' | 'incremental'; readonly text: string }[];
  readonly problems: readonly Problem[];
  readonly tests: number;
  readonly hasVersions: boolean;
  readonly canRun: boolean;
}

export interface RunPoint extends Pick<Run, 'startedAt' | 'mode'> {
  readonly value: number;
  readonly version?: number;
}

export interface Series {
  /** The one system whose figures it uses. */
  readonly origin: Origin;
  /** Successful production runs, oldest first. */
  readonly points: readonly RunPoint[];
}

export interface VersionBoundary {
  readonly label: string;
  readonly number: number;
  readonly commit: Commit;
  /** Its first successful production run among those read. */
  readonly at: number;
  readonly inferred: boolean;
}

export interface JobHistory {
  readonly job: Omit<AnswerNode, 'column'>;
  readonly from: number;
  readonly to: number;
  /** The period has more runs than are read, so `from` is later than was asked. */
  readonly cut: boolean;
  readonly series: Readonly<Partial<Record<Metric, Series>>>;
  /** Records read from each source, the most read first. */
  readonly sources: readonly (Series & { readonly dataset: string; readonly name: string })[];
  /** The start of each failed production run. */
  readonly failures: readonly number[];
  readonly boundaries: readonly VersionBoundary[];
  /** Those that ran in production, whatever the period, the latest first. */
  readonly versions: readonly (VersionRuns & { readonly commit?: Commit })[];
  readonly comparison?: VersionComparison;
}

export interface JobSummary {
  readonly job: Omit<AnswerNode, 'column'>;
  readonly lastRun: Pick<Run, 'startedAt' | 'state' | 'job'>;
  /** Medians of its latest runs. */
  readonly typical: Readonly<Partial<Record<Metric, number>>>;
  /** Their durations, oldest first. */
  readonly durations: readonly number[];
}
