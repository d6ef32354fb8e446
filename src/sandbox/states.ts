import { createHash } from 'node:crypto';
import { type Asset, assetKeys, type Consumer, consumerKeys, type Estate, type Query } from '../estate/index.js';
import type { IndexedCommit, State } from '../store/index.js';

/** How the subjects of stored states start. */
export const SUBJECTS = { asset: 'asset:', consumer: 'consumer:', facts: 'facts' } as const;

export const digestOf = (text: string): string => createHash('sha256').update(text).digest('base64url');

function stateOf(subject: string, value: unknown, keys: readonly string[]): State {
  const body = JSON.stringify(value);
  return { subject, digest: digestOf(body), body, keys };
}

function withoutPlans(asset: Asset): Asset {
  if (asset.definition.kind !== 'query') return asset;
  const text = ({ sql, lines }: Query): Query => ({ sql, lines });
  const { full, incremental } = asset.definition;
  return { ...asset, definition: { kind: 'query', full: text(full), incremental: incremental && text(incremental) } };
}

type Item = Asset | Consumer;

const subjectOf = (item: Item): string => ('shape' in item ? SUBJECTS.asset : SUBJECTS.consumer) + item.id;

const itemState = (item: Item): State =>
  'shape' in item
    ? stateOf(subjectOf(item), withoutPlans(item), assetKeys(item))
    : stateOf(subjectOf(item), item, consumerKeys(item));

const factsState = (estate: Estate): State =>
  stateOf(SUBJECTS.facts, { ...estate, assets: undefined, consumers: undefined }, []);

const itemsOf = ({ assets, consumers }: Estate): Item[] => [...assets, ...consumers];

export function* statesOf(estate: Estate): Generator<State> {
  yield factsState(estate);
  for (const item of itemsOf(estate)) yield itemState(item);
}

/** What turns the states of `head` into those of `base`. */
export function earlierStates(base: Estate, head: Estate): IndexedCommit['earlier'] {
  // Neighbouring revisions share most of their objects, and those need no look.
  const [before, after] = [new Set(itemsOf(base)), new Set(itemsOf(head))];
  const own = (estate: Estate, items: Set<Item>, others: Set<Item>) => [
    factsState(estate),
    ...[...items].filter((item) => !others.has(item)).map(itemState),
  ];
  const later = new Map(own(head, after, before).map(({ subject, digest }) => [subject, digest]));
  const earlier = own(base, before, after);
  const differing = earlier.filter(({ subject, digest }) => later.get(subject) !== digest);
  for (const { subject } of earlier) later.delete(subject);
  return [
    ...differing.map((state) => ({ subject: state.subject, state })),
    ...[...later.keys()].map((subject) => ({ subject })),
  ];
}
