import { nearest } from '../estate/index.js';
import { READER_ID } from '../runtime/index.js';
import { type DirectoryEntry, matchOf } from './directory.js';
import type { Match } from './shapes.js';
import type { View } from './view.js';

interface Search {
  readonly text: string;
  /** Only what can have runs: no columns, and nothing that only reads. */
  readonly jobsOnly?: boolean;
}

interface Hit {
  /** Lower is better. */
  readonly score: number;
  readonly match: Match;
}

const MAX_MATCHES = 20;
const TABLES: readonly Match['kind'][] = ['model', 'seed', 'snapshot', 'source', 'table', 'dataset'];

/** How well a name fits: whole, at its start, at a word's start or anywhere, and the shorter the better. */
function fit(name: string, wanted: string): number {
  const lower = name.toLowerCase();
  const at = lower.indexOf(wanted);
  if (at < 0) return Infinity;
  const rank = lower === wanted ? 0 : at === 0 ? 1 : /[._/]/.test(lower.charAt(at - 1)) ? 2 : 3;
  return rank + Math.min(lower.length, 400) / 1000;
}

function tableFit({ asset, name, detail = '' }: DirectoryEntry, wanted: string): number {
  const isQualified = asset.toLowerCase() === wanted || `.${detail.toLowerCase()}`.endsWith(`.${wanted}`);
  return Math.min(fit(name, wanted), isQualified ? 0.45 : fit(detail, wanted) + 4);
}

function columnHits(entry: DirectoryEntry, wanted: string): Hit[] {
  const dot = wanted.lastIndexOf('.');
  const ofTable = dot < 0 ? 0 : tableFit(entry, wanted.slice(0, dot));
  if (ofTable === Infinity) return [];
  // Among columns of one name, that of the most read model comes first.
  const penalty = 1.5 + ofTable + 1 / (1000 * (2 + entry.readers));
  return entry.columns.flatMap((column) => {
    const score = fit(column, wanted.slice(dot + 1)) + penalty;
    return score < Infinity ? [{ score, match: { ...matchOf(entry), column } }] : [];
  });
}

const best = <T extends Pick<Hit, 'score'>>(hits: readonly T[]): T[] =>
  hits
    .filter(({ score }) => score < Infinity)
    .sort((a, b) => a.score - b.score)
    .slice(0, MAX_MATCHES);

/** Datasets and readers that only the connectors tell of. A job stands for what it writes. */
async function outsideHits({ sites }: View, wanted: string): Promise<Hit[]> {
  const names = (await sites.outside.names()).map((named) => ({
    ...named,
    score: Math.min(fit(named.name, wanted), named.kind === 'dataset' ? fit(named.id, wanted) + 4 : Infinity) + 0.25,
  }));
  const hits: Hit[] = [];
  for (const { kind, id, name, score } of best(names)) {
    const site = kind === 'reader' ? await sites.byId(READER_ID + id) : await sites.ofDataset(id);
    const detail = kind === 'job' ? `written by ${name}` : site?.asset?.relation;
    if (site) hits.push({ score: score + (site.asset ? 1 : 0), match: matchOf({ ...site.node, detail }) });
  }
  return hits;
}

export async function search(view: View, { text, jobsOnly = false }: Search): Promise<Match[]> {
  const wanted = text.replace(/["`]/g, '').trim().toLowerCase();
  if (wanted === '') return [];
  const { entries } = await view.directory();
  const hitsFor = (spelling: string): Hit[] =>
    entries.flatMap((entry) => [
      { score: tableFit(entry, spelling), match: matchOf(entry) },
      ...(jobsOnly ? [] : columnHits(entry, spelling)),
    ]);
  const usable = (hits: readonly Hit[]) => best(hits.filter(({ match }) => !jobsOnly || TABLES.includes(match.kind)));
  const spellings = [...new Set([wanted, wanted.replace(/[\s-]+/g, '_')])];
  let hits = usable([...spellings.flatMap(hitsFor), ...(await outsideHits(view, wanted))]);
  if (hits.length === 0) {
    const known = entries.flatMap(({ name, columns }) => (jobsOnly ? [name] : [name, ...columns]));
    const [corrected] = nearest(wanted, known);
    hits = corrected === undefined ? [] : usable(hitsFor(corrected.toLowerCase()));
  }
  const places = hits.map(({ match }) => JSON.stringify([match.asset, match.column]));
  return hits.filter((_, index) => places.indexOf(places[index] ?? '') === index).map(({ match }) => match);
}
