import type { Problem } from '../../estate/index.js';
import type { Issue } from '../cache/workspace.js';
import { BEFORE_RUN } from '../context/facts.js';
import { jinjaWordsIn } from '../context/reach.js';
import { quotePolicy } from '../context/relation.js';
import type { Render } from '../context/render.js';
import type { TemplateSource } from '../context/host.js';
import { applyLayers } from '../project/config.js';
import { type Declared, nodeOf, type Parsed, type ParsedFields, type PlacedReference } from '../project/node.js';
import { literalCalls, type LiteralCalls } from './literal-calls.js';
import { nodeFacts, type NodeView } from './node-facts.js';
import type { RenderJob, Renderer } from './renderer.js';

interface ParseResult extends LiteralCalls {
  readonly failure?: Issue;
  readonly guessed?: boolean;
  readonly varies?: boolean;
  readonly words?: string;
}

export function distinctReferences(references: readonly PlacedReference[]): PlacedReference[] {
  const keyed = references.map((reference) => [JSON.stringify({ ...reference, line: 0 }), reference] as const);
  return [...new Map(keyed.toReversed()).values()].reverse();
}

function parseTemplate(render: Render, source: TemplateSource): ParseResult {
  const outcome = render.attempt(() => render.session.render(render.compile()));
  const { references, configCalls, guessed } = render.findings;
  const varies = render.session.variance.reads > 0;
  const words = jinjaWordsIn(source.text).join(' ');
  if ('value' in outcome) return { references: distinctReferences(references), configCalls, guessed, varies, words };
  // A model that fails still needs its parents, or a change upstream would seem not to reach it.
  const literal = literalCalls(source.text, 'jinja', source.line);
  render.reach(source.text);
  return {
    references: distinctReferences([...references, ...literal.references]),
    configCalls: configCalls.length > 0 ? configCalls : literal.configCalls,
    failure: outcome.issue,
    words,
  };
}

function parsePython(render: Render, { text }: TemplateSource): ParseResult {
  // What it may read of its own description becomes part of its digest.
  render.reach(`config ${/\bconfig\b/.test(text) ? text.match(/\b(meta|tags)(?![a-z])/g)?.join(' ') : ''}`);
  return literalCalls(text, 'python');
}

/** How dbt names a node until its config is known. */
export function unnamed(node: Declared, config = applyLayers(node.layers)): NodeView {
  const { settings, quoting } = node.project;
  const { database, schema } = settings.target;
  const relation = { database, schema, identifier: node.name, quoted: quotePolicy(settings.dialect, quoting) };
  return { ...node, relation, config };
}

const NO_PROBLEMS: readonly Problem[] = [];
const NO_TEMPLATE: RenderJob<ParseResult> = { result: { references: [], configCalls: [], uses: '' } };

function prepare(renderer: Renderer, node: Declared): RenderJob<ParseResult> {
  if (node.code.kind === 'none') return NO_TEMPLATE;
  return renderer.prepare({
    node,
    key: ['parse', renderer.codeKey(node), node.location.line],
    mode: 'parse',
    facts: { ...BEFORE_RUN, ...nodeFacts(unnamed(node)) },
    run: (render, source) =>
      node.code.kind === 'python' ? parsePython(render, source) : parseTemplate(render, source),
  });
}

function fieldsOf(renderer: Renderer, node: Declared, job: RenderJob<ParseResult>): ParsedFields {
  const { references, configCalls, failure, guessed, varies, words, uses } = finish(renderer, node, job);
  const problems: Problem[] = [...node.layers.before, ...node.layers.after].flatMap((layer) => layer.problems);
  return {
    config: applyLayers(node.layers, configCalls),
    references,
    parseFailure: failure,
    parseGuessed: guessed,
    parseVaries: varies,
    words,
    problems: problems.length > 0 ? problems : NO_PROBLEMS,
    uses: [uses],
    digests: undefined,
  };
}

/** Runs a template with `execute` false, as dbt does, to learn its references and config. */
export async function parseNode(renderer: Renderer, node: Declared): Promise<ParsedFields> {
  const job = prepare(renderer, node);
  if ('run' in job) await renderer.load([node]);
  return fieldsOf(renderer, node, job);
}

/** The same for several, whose files are read together. */
export async function parseNodes(renderer: Renderer, nodes: readonly Declared[]): Promise<Parsed[]> {
  const jobs = nodes.map((node) => ({ node, job: prepare(renderer, node) }));
  await renderer.load(jobs.filter(({ job }) => 'run' in job).map(({ node }) => node));
  return jobs.map(({ node, job }) => nodeOf(node, fieldsOf(renderer, node, job), {}));
}

function finish(renderer: Renderer, node: Declared, job: RenderJob<ParseResult>): ParseResult & { uses: string } {
  if ('result' in job) return job.result;
  const source = renderer.sourceOf(node);
  return 'value' in source
    ? job.run(source.value)
    : { references: [], configCalls: [], failure: source.issue, uses: '' };
}
