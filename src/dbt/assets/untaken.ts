/** Code that only a run under other settings would use. We do not analyse it, but we must notice when it changes. */
import type { Unanalysed, Untaken } from '../../estate/index.js';
import { digestOf } from '../cache/digest.js';
import type { Skipped } from '../context/branches.js';
import { reachOf, wordsIn } from '../context/reach.js';
import { hooksOf } from '../passes/hooks.js';
import { NAME_PARTS } from '../passes/names.js';
import type { Renderer } from '../passes/renderer.js';
import type { Switch } from '../project/config.js';
import { displayNameOf, type Parsed } from '../project/node.js';
import { idIn } from '../project/project.js';
import { shapingConfig } from './build-settings.js';
import { isDescriptive, RUN_CONFIG, settingsOf } from './settings.js';

const switchesOf = ({ layers }: Parsed): Switch[] =>
  [...layers.before, ...layers.after]
    .flatMap(({ switches }) => switches)
    .filter(({ key }) => !isDescriptive(key) && !RUN_CONFIG.includes(key));

/** A project's own `generate_schema_name` often ignores `schema` under every target but one. */
function namingSettings({ kind, project, config, location }: Parsed): Untaken[] {
  const macros = project.macros.get(project.root.name);
  return NAME_PARTS.filter((part) => kind !== 'source' && config[part] && macros?.has(`generate_${part}_name`)).map(
    (part) => ({ ...location, what: `Its \`${part}\``, digest: digestOf(part, config[part]), namesRelation: true }),
  );
}

export function untakenOf(node: Parsed, skipped: readonly Skipped[] = []): Untaken[] {
  const { file } = node.location;
  return [
    ...skipped.map(({ digest, words, line = node.location.line }) => ({
      digest,
      words,
      file,
      line,
      what: 'A Jinja branch',
    })),
    ...switchesOf(node).map(({ key, text, location }) => ({
      digest: digestOf(key, text),
      ...location,
      value: text,
      what: `The Jinja that sets \`${key}\``,
    })),
    ...namingSettings(node),
  ];
}

/** The words in a node's template and hooks that may name a macro or a var. */
export const wordsOf = (node: Parsed): string[] => [
  ...(node.words?.split(' ') ?? []),
  ...hooksOf(node).flatMap(({ sql }) => wordsIn(sql)),
];

/** Whether another target, engine or var may enable a disabled node. */
export const isSwitchable = (node: Parsed): boolean =>
  node.member.editable && (node.parseVaries === true || switchesOf(node).some(({ key }) => key === 'enabled'));

export function switchedOff(renderer: Renderer, node: Parsed): Unanalysed | undefined {
  const { kind, member, project } = node;
  if (kind === 'source' || kind === 'test' || !isSwitchable(node)) return undefined;
  const name = displayNameOf(node);
  const digest = digestOf(
    renderer.codeKey(node),
    reachOf(project, member).digest(wordsOf(node).join(' ')),
    shapingConfig(node),
    settingsOf(node).map(({ name, value }) => [name, value]),
    untakenOf(node).map((each) => each.digest),
  );
  const { database, schema } = project.settings.target;
  return {
    ...node.location,
    name: `The ${kind} in \`${node.location.file}\`, \`${name}${member.idSuffix ?? ''}\`,`,
    why: 'It is disabled under these settings, so what it does under another target, engine or var is not analysed.',
    digest,
    asset: { id: idIn(member, node.uniqueId), name, kind, relation: `${database}.${schema}.${node.name}` },
  };
}
