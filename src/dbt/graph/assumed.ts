/** Which parts of a relation rest on a target that is only assumed. */
import type { Assumed } from '../../estate/index.js';
import { textOf } from '../project/data.js';
import type { Node, Parsed } from '../project/node.js';
import type { DbtProject } from '../project/project.js';

type Part = 'database' | 'schema';

const UNSET = 'callisto_unset_';

/** Whether its config spells the part out, so that it only happens to look like the target's. */
function isWritten({ kind, config, layers, relation, words = '' }: Node, part: Part): boolean {
  const key = kind === 'snapshot' && config[`target_${part}`] ? `target_${part}` : part;
  const written = textOf(config[key])?.trim();
  if (written === undefined) return kind === 'source' && part === 'schema';
  const isTemplate = [...layers.before, ...layers.after].some(({ fromTarget }) => fromTarget.includes(key));
  return written === relation[part] && !isTemplate && !/\btarget\b/.test(words);
}

function isNamedByTargetName({ kind, project }: Node, part: Part): boolean {
  if (kind === 'source' || !project.assumed.includes('name')) return false;
  const macro = project.macros.get(project.root.name)?.get(`generate_${part}_name`);
  return macro !== undefined && /\btarget\.name\b|_name_for_env\b/.test(macro.source);
}

/** What follows the target's own part in `text`, or undefined if that is not in it. */
function endingAfterTarget({ assumed, settings }: DbtProject, part: Part, text: string): string | undefined {
  const own = settings.target[part].toLowerCase();
  const at = assumed.includes(part) ? `_${text}_`.indexOf(`_${own}_`) : -1;
  return at < 0 ? undefined : text.slice(at + own.length + 1);
}

function knownEnding(node: Node, part: Part): string | undefined {
  const text = node.relation[part]?.toLowerCase();
  if (text === undefined) return undefined;
  if (text.includes(UNSET)) return '';
  if (!node.project.assumed.includes(part)) return undefined;
  const ending = isWritten(node, part) ? undefined : endingAfterTarget(node.project, part, text);
  return ending ?? (isNamedByTargetName(node, part) ? text : undefined);
}

function assumedFrom({ assumed }: DbtProject, ending: (part: Part) => string | undefined): Assumed | undefined {
  const [dialect, database, schema] = [assumed.includes('dialect'), ending('database'), ending('schema')];
  if (!dialect && database === undefined && schema === undefined) return undefined;
  return {
    ...(dialect && { dialect }),
    ...(database !== undefined && { database: true }),
    ...(schema !== undefined && { schema }),
  };
}

export const assumedOf = (node: Node): Assumed | undefined =>
  assumedFrom(node.project, (part) => knownEnding(node, part));

/** The same for a name in a node's SQL. A part that it leaves out is the target's, and one that it prints may be. */
export function assumedOfName({ project, words = '' }: Parsed, written: readonly string[]): Assumed | undefined {
  const printsTarget = /\btarget\b/.test(words) || (/\bthis\b/.test(words) && /\b(schema|database)\b/.test(words));
  return assumedFrom(project, (part) => {
    const text = written.at(part === 'schema' ? -2 : -3)?.toLowerCase();
    if (text === undefined) return project.assumed.includes(part) ? '' : undefined;
    if (text.includes(UNSET)) return '';
    return printsTarget ? endingAfterTarget(project, part, text) : undefined;
  });
}

/** Whether a disabled node may be enabled in production, whose name or warehouse is only assumed. */
export function mayBeEnabled({ project, layers, words = '', parseVaries }: Parsed): boolean {
  const switches = [...layers.before, ...layers.after].flatMap((layer) => layer.switches);
  const texts = switches.filter(({ key }) => key === 'enabled').map(({ text }) => text);
  const used = new Set([...texts, parseVaries && /\benabled\b/.test(words) ? words : ''].join(' ').match(/\w+/g));
  if (!used.has('target')) return false;
  // Code that names the assumed target shows that there is one of that name.
  const byName = project.assumed.includes('name') && used.has('name') && !used.has(project.settings.target.name);
  return byName || (project.assumed.includes('dialect') && used.has('type'));
}
