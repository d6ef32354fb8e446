import type { MatchedRun } from '../../runtime/index.js';
import { iso } from '../../runtime/iso.js';
import type { Check, Suspect } from '../answer.js';
import { momentIn } from '../calendar.js';
import { refOf } from '../executions.js';
import type { OperationOf } from '../operation.js';
import type { World } from '../world.js';
import type { Timeline } from './timeline.js';

/** How strongly each kind of evidence points at a cause, before its place and the symptom's direction are weighed. */
export const WEIGHTS = {
  lastRunMissed: 90,
  fanOut: 88,
  schema: 85,
  partial: 80,
  rowsMoved: 78,
  value: 75,
  earlierRun: 60,
  rowsUnmeasured: 55,
  incidental: 40,
};

export type Symptom = NonNullable<OperationOf<'root-cause'>['symptom']>;

export interface WeightedSuspect extends Omit<Suspect, 'confidence'> {
  readonly weight: number;
}

type Finding = Pick<WeightedSuspect, 'kind' | 'weight' | 'summary' | 'column' | 'change'> & {
  readonly at: number;
  readonly run?: MatchedRun;
};

export const count = (value: number): string => Math.round(value).toLocaleString('en-US');
export const nameOf = ({ stop }: Timeline): string => `\`${stop.site.node.name}\``;

/** The path under examination, and what the checks have found on it. */
export class Inquiry {
  readonly leads: WeightedSuspect[] = [];
  readonly ruledOut: Check[] = [];
  readonly notChecked: Check[] = [];
  /** The runs whose logs are worth reading, by the asset that each wrote. */
  readonly runsOfNote: { readonly asset: string; readonly run: MatchedRun }[] = [];

  constructor(
    readonly world: World,
    readonly timelines: ReadonlyMap<string, Timeline>,
    readonly symptom?: Symptom,
  ) {}

  each(role?: Timeline['role']): Timeline[] {
    return [...this.timelines.values()].filter((timeline) => role === undefined || timeline.role === role);
  }

  when(time: number): string {
    return momentIn(time, this.world.timezone);
  }

  suspect({ stop }: Timeline, { at, run, ...finding }: Finding): void {
    const { asset, name, owners } = stop.site.node;
    this.leads.push({
      ...finding,
      asset,
      name,
      owners,
      commit: finding.change?.commit,
      at: iso(at),
      run: run && refOf(run),
    });
    if (run) this.runsOfNote.unshift({ asset, run });
  }

  ruleOut(kind: Check['kind'], where: Timeline | undefined, summary: string, commit?: string): void {
    this.ruledOut.push({ kind, asset: where?.stop.site.node.asset, commit, summary });
  }

  nearMiss({ stop }: Timeline, summary: string, commit: string): void {
    this.ruledOut.push({ kind: 'definition-change', asset: stop.site.node.asset, commit, summary, nearMiss: true });
  }

  cannotCheck(kind: Check['kind'], where: Timeline | undefined, summary: string, commit?: string): void {
    this.notChecked.push({ kind, asset: where?.stop.site.node.asset, commit, summary });
  }

  /** Whether a check of this kind has found something, or could not be made somewhere. */
  isOpen(kind: Check['kind']): boolean {
    return [...this.leads, ...this.notChecked].some((each) => each.kind === kind);
  }
}

export function namesOf(timelines: readonly Timeline[]): string {
  const more = timelines.length > 4 ? ` and ${timelines.length - 4} more` : '';
  return timelines.slice(0, 4).map(nameOf).join(', ') + more;
}
