/** dbt builds no analysis, but parses each, and stops at one with invalid Jinja or a reference that leads nowhere. */
import { posix } from 'node:path';
import type { Consumer, Problem } from '../../estate/index.js';
import { parseNodes } from '../passes/parse.js';
import type { Renderer } from '../passes/renderer.js';
import { isEnabled } from '../project/config.js';
import { foldersOf } from '../project/declare.js';
import type { Declared } from '../project/node.js';
import { ownersOf } from '../project/owners.js';
import { idIn, type Member } from '../project/project.js';
import { entriesIn, layerOf } from '../project/properties.js';
import { mergeReads, readOf, type ProjectContext } from './reads.js';

function declare({ project, config }: ProjectContext, member: Member): Declared[] {
  const patches = new Map(entriesIn(member, 'analyses', []).map((entry) => [entry.name, entry]));
  return member.contents.analyses.map(({ file, path }) => {
    const { name } = posix.parse(path);
    const patch = patches.get(name);
    const fqn = [member.name, 'analysis', ...foldersOf(path), name];
    const own = patch ? [layerOf(patch.data, member, patch.location.file, ['meta', 'group'])] : [];
    return {
      // It is parsed as a singular test is: a query that nothing can refer to.
      kind: 'test',
      uniqueId: `analysis.${member.name}.${name}`,
      name,
      project,
      member,
      location: { file, line: 1 },
      path,
      fqn,
      code: { kind: 'sql' },
      properties: patch?.data ?? {},
      layers: config.layersFor(member, 'analyses', fqn, own),
    };
  });
}

export async function analyses(renderer: Renderer, context: ProjectContext): Promise<Consumer[]> {
  const { project, registry } = context;
  const declared = project.members.filter(({ editable }) => editable).flatMap((it) => declare(context, it));
  const seen = new Set<string>();
  return (await parseNodes(renderer, declared)).flatMap((node): Consumer[] => {
    const { name, location, references, parseFailure, config } = node;
    const id = idIn(node.member, node.uniqueId);
    if (!isEnabled(config) && !parseFailure) return [];
    if (seen.has(id)) {
      const [message, fix] = [`Two analyses are named ${name}.`, 'Rename or remove one of them.'];
      context.problems.push({ ...location, severity: 'fault', code: 'duplicate-name', message, fix });
    }
    seen.add(id);
    const isCertain = !parseFailure && !node.parseGuessed;
    const problems = [
      ...(parseFailure ? [{ ...parseFailure, file: location.file }] : []),
      ...references
        .flatMap((reference) => registry.check(node, reference, location.file))
        .map((problem): Problem => (isCertain ? problem : { ...problem, severity: 'gap' })),
    ];
    const parents = references.flatMap((reference) => registry.resolve(node, reference) ?? []);
    const reads = mergeReads(parents.map((parent) => readOf(parent.id, undefined)));
    const owners = ownersOf(project, config);
    return [{ id, kind: 'analysis', name, location, evidence: 'parsed', reads, problems, owners }];
  });
}
