/** The passes that each node goes through on its own: parse, name, and check its config. */
import type { Problem, Unanalysed } from '../../estate/index.js';
import { isSwitchable, switchedOff, wordsOf } from '../assets/untaken.js';
import { digest, digestOf } from '../cache/digest.js';
import type { Memo } from '../cache/memo.js';
import { copyOf } from '../cache/workspace.js';
import { assumedOf, mayBeEnabled } from '../graph/assumed.js';
import { isEnabled } from '../project/config.js';
import { type Data, LINE } from '../project/data.js';
import type { Declaration } from '../project/declare.js';
import { type Node, nodeOf, type Parsed, type ParsedFields } from '../project/node.js';
import { idIn } from '../project/project.js';
import { configTypeFaults } from '../validation/config-types.js';
import { nameNode } from './names.js';
import { parseNode } from './parse.js';
import type { Renderer } from './renderer.js';

interface Findings {
  /** Absent for a node that stays disabled. `problems` make its name uncertain. */
  readonly named?: Pick<Node, 'relation' | 'references'> & { readonly problems?: readonly Problem[] };
  /** The mistakes in its config that the node does not answer for by itself. */
  readonly configFaults?: readonly Problem[];
  /** For a disabled node that another target, engine or var may enable. */
  readonly switchedOff?: Unanalysed;
}

export interface ReadNode {
  readonly parsed: Parsed;
  /** The same with its relation, unless it stays disabled. */
  readonly node?: Node;
  readonly findings: Findings;
}

const LINES = new RegExp(`${JSON.stringify(LINE).replace('\\', '\\\\')}:\\d+`, 'g');

/** Projects that share a folder of sources share their properties. */
const propertyDigests = new WeakMap<Data, string>();

function outwardDigest(context: string, node: Parsed, named: Findings['named']): string {
  const { properties, member, location, code } = node;
  let described = propertyDigests.get(properties);
  if (!described) propertyDigests.set(properties, (described = digest(JSON.stringify(properties).replace(LINES, ''))));
  return digestOf(
    [context, member.name, location.file, node.propertiesFile, node.uniqueId, node.fqn, code.kind, node.latestVersion],
    [described, node.config, named?.relation, node.problems, node.parseFailure, node.parseGuessed],
    node.project.assumed.length > 0 &&
      (named ? assumedOf(nodeOf(node, node, { id: '', relation: named.relation })) : mayBeEnabled(node)),
    (named ?? node).references.map((reference) => ({ ...reference, line: 0 })),
  );
}

async function read(renderer: Renderer, memo: Memo, declared: Declaration, context: string) {
  const fields = await parseNode(renderer, declared);
  const node = nodeOf(declared, fields, {});
  const { project, member, kind } = node;
  const isOn = isEnabled(node.config);
  const findings: { -readonly [Key in keyof Findings]: Findings[Key] } = {};
  if (!isOn) renderer.workspace.tracer.note('switched on');
  if (isOn || (project.settings.switchOn && isSwitchable(node))) {
    const problems: Problem[] = [];
    const { relation, references } = nameNode(renderer, node, problems);
    findings.named = problems.length > 0 ? { relation, references, problems } : { relation, references };
  }
  const off = isOn ? undefined : switchedOff(renderer, node);
  if (off) {
    findings.switchedOff = off;
    renderer.note(node, [`reach:${wordsOf(node).join(' ')}`]);
  }
  // An enabled model, seed or snapshot answers for what is set on it alone.
  const { own, shared } = configTypeFaults(node);
  if (own.length + shared.length > 0) {
    findings.configFaults = isOn && kind !== 'source' ? shared : [...own, ...shared];
    // They name its lines.
    for (const { file } of [project.root, member]) renderer.workspace.contentId(file);
  }
  const digests = {
    own: memo.stamp(context + declared.inputs + declared.uniqueId),
    outward: outwardDigest(context, node, findings.named),
  };
  const result = { fields: { ...fields, digests } satisfies ParsedFields, findings };
  return kind === 'source' ? result : copyOf(result);
}

const keyOf = ({ project, uniqueId }: Declaration): string => `read\0${project.root.dir}\0${uniqueId}`;

/** `context` stands for their project. */
export async function readNodes(
  renderer: Renderer,
  memo: Memo,
  declarations: readonly Declaration[],
  context: string,
): Promise<ReadNode[]> {
  await renderer.load(
    declarations.filter((it) => it.code.kind !== 'none' && memo.isStale(keyOf(it), context + it.inputs)),
  );
  const nodes: ReadNode[] = [];
  for (const declared of declarations) {
    const { value } = await memo.run(keyOf(declared), context + declared.inputs, () => {
      renderer.workspace.progress('Parsing', nodes.length + 1, declarations.length);
      return read(renderer, memo, declared, context);
    });
    const { fields, findings } = value;
    const { relation, references = fields.references } = findings.named ?? {};
    const node =
      relation && nodeOf(declared, fields, { id: idIn(declared.member, declared.uniqueId), relation, references });
    nodes.push({ parsed: node ?? nodeOf(declared, fields, {}), node, findings });
  }
  return nodes;
}
