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

/** Neighbouring revisions share most of their objects. */
const known = new WeakMap<Asset | Consumer, State>();

function remembered<T extends Asset | Consumer>(item: T, describe: (item: T) => State): State {
  const state = known.get(item) ?? describe(item);
  known.set(item, state);
  return state;
}

const assetState = (asset: Asset) => stateOf(SUBJECTS.asset + asset.id, withoutPlans(asset), assetKeys(asset));
const consumerState = (consumer: Consumer) =>
  stateOf(SUBJECTS.consumer + consumer.id, consumer, consumerKeys(consumer));

export const statesOf = ({ assets, consumers, ...facts }: Estate): State[] => [
  stateOf(SUBJECTS.facts, facts, []),
  ...assets.map((asset) => remembered(asset, assetState)),
  ...consumers.map((consumer) => remembered(consumer, consumerState)),
];

/** What turns the states of `head` into those of `base`. */
export function earlierStates(base: Estate, head: Estate): IndexedCommit['earlier'] {
  const later = new Map(statesOf(head).map(({ subject, digest }) => [subject, digest]));
  const before = statesOf(base);
  const differing = before.filter(({ subject, digest }) => later.get(subject) !== digest);
  for (const { subject } of before) later.delete(subject);
  return [
    ...differing.map((state) => ({ subject: state.subject, state })),
    ...[...later.keys()].map((subject) => ({ subject })),
  ];
}
