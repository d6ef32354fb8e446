import { DAY } from '../../runtime/durations.js';
import type { Dataset, Flow, Observations, Reader, Run, Sighting, Use } from '../../runtime/index.js';
import type { QueryColumnLink } from './lineage.js';
import { isMetadata } from './names.js';

/** Gathers observations without repeats, sums each day's uses, and gives every dataset named a sighting. */
export class Collector {
  private readonly runs: Run[] = [];
  private readonly sightings = new Map<string, Sighting>();
  private readonly flows = new Map<string, Flow>();
  private readonly uses = new Map<string, Use>();

  get observations(): Required<Omit<Observations, 'definitionsSince'>> {
    const { runs, sightings, flows, uses } = this;
    return { runs, sightings: [...sightings.values()], flows: [...flows.values()], uses: [...uses.values()] };
  }

  add({ runs = [], sightings = [], flows = [], uses = [] }: Observations): void {
    for (const run of runs) this.runs.push(run);
    for (const { dataset, at } of sightings) this.see(dataset, at);
    for (const flow of flows) this.addFlow(flow);
    for (const use of uses) this.addUse(use);
  }

  see(dataset: Dataset, at: number): void {
    if (at >= (this.sightings.get(dataset.key)?.at ?? 0))
      this.sightings.set(dataset.key, { dataset, origin: 'snowflake', at });
  }

  flow(
    { from, fromColumn, toColumn }: QueryColumnLink,
    to: Dataset,
    how: Pick<Flow, 'job' | 'evidence' | 'at' | 'defined'>,
  ): void {
    if (from.key === to.key || isMetadata(from)) return;
    this.see(from, how.at);
    this.see(to, how.at);
    this.addFlow({ from: from.key, fromColumn, to: to.key, toColumn, ...how });
  }

  /** `links` are those of one query, which counts once for a column however often it names it. */
  use(reader: Reader, links: readonly QueryColumnLink[], count: number, lastUsed: number): void {
    const distinct = new Map(links.map((link) => [JSON.stringify([link.from.key, link.fromColumn]), link]));
    for (const { from, fromColumn } of distinct.values()) {
      if (isMetadata(from)) continue;
      this.see(from, lastUsed);
      this.addUse({ reader, dataset: from.key, column: fromColumn, count, lastUsed });
    }
  }

  private addFlow(flow: Flow): void {
    const key = JSON.stringify([flow.from, flow.fromColumn, flow.to, flow.toColumn, flow.job]);
    if (flow.at >= (this.flows.get(key)?.at ?? 0)) this.flows.set(key, flow);
  }

  private addUse(use: Use): void {
    const key = JSON.stringify([use.reader.id, use.dataset, use.column, Math.floor(use.lastUsed / DAY)]);
    const { count = 0, lastUsed = 0 } = this.uses.get(key) ?? {};
    this.uses.set(key, { ...use, count: count + use.count, lastUsed: Math.max(lastUsed, use.lastUsed) });
  }
}
