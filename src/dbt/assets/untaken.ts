/** Code that only a run under other settings would use. We do not analyse it, but we must notice when it changes. */
import type { UnanalysedCode, Untaken } from '../../estate/index.js';
import { digestOf } from '../cache/digest.js';
import type { Skipped } from '../context/branches.js';
import type { Renderer } from '../passes/renderer.js';
import type { Switch } from '../project/config.js';
import { displayNameOf, type Parsed } from '../project/node.js';
import { isDescriptive } from './build-settings.js';

const switchesOf = ({ layers }: Parsed): Switch[] =>
  [...layers.before, ...layers.after].flatMap(({ switches }) => switches).filter(({ key }) => !isDescriptive(key));

export function untakenOf(node: Parsed, skipped: readonly Skipped[] = []): Untaken[] {
  const { file } = node.location;
  return [
    ...skipped.map(({ digest, macro, line = node.location.line }) => ({
      digest,
      file,
      line,
      what: macro ? `A branch of the macro \`${macro}\`` : 'A Jinja branch',
    })),
    ...switchesOf(node).map(({ key, text, location }) => ({
      digest: digestOf(key, text),
      ...location,
      what: `The Jinja that sets \`${key}\``,
    })),
  ];
}

/** The disabled nodes that other settings may enable. */
export function switchedOff(renderer: Renderer, disabled: readonly Parsed[]): UnanalysedCode[] {
  return disabled
    .filter(({ kind, member }) => member.editable && kind !== 'test' && kind !== 'source')
    .filter((node) => node.parseVaries || switchesOf(node).some(({ key }) => key === 'enabled'))
    .map((node) => ({
      name: `disabled ${node.kind} ${displayNameOf(node)}`,
      ...node.location,
      statements: [],
      digest: digestOf(
        renderer.codeKey(node),
        node.uses,
        untakenOf(node).map(({ digest }) => digest),
      ),
      conditional: true,
      asset: node.uniqueId,
    }));
}
