import type { Location } from '../estate/index.js';
import type { Impact, ModelEffect } from '../impact/index.js';
import { visible, type Link } from './text.js';

/** Where the compared commits can be browsed. Without it, lines are named but not linked. */
export interface ReportContext {
  /** Such as `https://github.com/acme/warehouse`. */
  readonly repositoryUrl?: string;
  readonly mergeBase?: string;
  readonly headSha?: string;
}

const MAX_URL_LENGTH = 600;

/** The impact being reported, with the look-ups that every section needs. */
export class Subject {
  private readonly modelsById: ReadonlyMap<string, ModelEffect>;

  constructor(
    readonly impact: Impact,
    readonly context: ReportContext,
  ) {
    this.modelsById = new Map(impact.models.map((model) => [model.id, model]));
  }

  model(id: string): ModelEffect | undefined {
    return this.modelsById.get(id);
  }

  nameOf(id: string): string {
    return this.model(id)?.name ?? id;
  }

  link({ file, line }: Location, side: 'base' | 'head' = 'head'): Link {
    const { repositoryUrl, mergeBase, headSha } = this.context;
    const commit = side === 'base' ? mergeBase : headSha;
    const parts = file.split('/');
    const url = `${repositoryUrl}/blob/${commit}/${parts.map(encodeSegment).join('/')}#L${line}`;
    // An installed package is not in the repository, and `..` would lead out of it.
    const browsable = !parts.includes('dbt_packages') && !parts.includes('..') && url.length <= MAX_URL_LENGTH;
    return {
      kind: 'link',
      value: `${file}:${line}`,
      label: `${parts.at(-1)}:${line}`,
      url: repositoryUrl !== undefined && commit !== undefined && browsable ? url : undefined,
    };
  }
}

function encodeSegment(segment: string): string {
  return encodeURIComponent(visible(segment)).replace(/[()'*!]/g, (char) => `%${char.charCodeAt(0).toString(16)}`);
}
