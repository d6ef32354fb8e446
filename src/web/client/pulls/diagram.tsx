import { useMemo } from 'react';
import { Link } from 'react-router';
import { figure } from '../../../report/text.js';
import type { FullNode } from '../../api/pulls.js';
import { usePageAddress } from '../addresses.js';
import { Canvas } from '../graph/canvas.js';
import { CardName } from '../graph/card-name.js';
import { layOut } from '../graph/layout.js';
import { KindIcon } from '../parts/asset.js';
import { Section } from '../parts/layout.js';

const MOST_DRAWN = 40;
const NOTES = { broken: 'Breaks', unknown: 'Not known', edited: 'Edited' };

function NodeCard({ node: { id, name, isConsumer, style } }: { readonly node: FullNode }) {
  const page = usePageAddress();
  return (
    <div className="graph-card" data-status={style} data-focus={style === 'edited'}>
      <Link className="graph-head" title={name} to={page('lineage', { asset: id })}>
        <KindIcon kind={isConsumer ? 'reader' : 'model'} />
        <span className="two-lines">
          <CardName name={name} />
          <span className="graph-note">{style ? NOTES[style] : 'Reached'}</span>
        </span>
      </Link>
    </div>
  );
}

/** Where not all fit, what breaks and what reads an edit come first, each with its parents. */
function chosen(all: readonly FullNode[]): FullNode[] {
  if (all.length <= MOST_DRAWN) return [...all];
  const byId = new Map(all.map((node) => [node.id, node]));
  const edited = (node: FullNode) => node.parents.some(({ asset }) => byId.get(asset)?.style === 'edited');
  const first = [...all.filter(({ style }) => style === 'broken'), ...all.filter(edited), ...all];
  const pairs = first.flatMap((node) => node.parents.flatMap(({ asset }) => [byId.get(asset) ?? [], node].flat()));
  return [...new Set(pairs)].slice(0, MOST_DRAWN);
}

function drawingOf(all: readonly FullNode[]) {
  const nodes = chosen(all);
  const names = new Map(nodes.map(({ id, name }) => [id, name]));
  const links = nodes.flatMap(({ id, parents }) =>
    parents.filter(({ asset }) => names.has(asset)).map(({ asset, evidence }) => ({ from: asset, to: id, evidence })),
  );
  const layout = layOut(
    nodes.map(({ id, name }) => ({ id, name, rows: 0 })),
    links.map(({ from, to }) => [from, to]),
  );
  const lines = links.map((link) => ({
    ...link,
    path: layout.route(link.from, link.to),
    title: `${names.get(link.from)} reaches ${names.get(link.to)} (${link.evidence})`,
  }));
  return { nodes, layout, lines };
}

export function Diagram({ nodes: all }: { readonly nodes: readonly FullNode[] }) {
  const { nodes, layout, lines } = useMemo(() => drawingOf(all), [all]);
  if (lines.length === 0) return null;
  return (
    <Section
      title="How it spreads"
      aside={all.length > nodes.length && `${nodes.length} of ${figure(all.length)} are drawn`}
    >
      <Canvas
        isInline
        label="Diagram of the change"
        layout={layout}
        lines={lines}
        cards={nodes.map((node) => ({ id: node.id, content: <NodeCard node={node} /> }))}
        anchor={nodes[0]?.id}
      />
    </Section>
  );
}
