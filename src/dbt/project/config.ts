import type { Location, Problem } from '../../estate/index.js';
import { digestOf } from '../cache/digest.js';
import { dataOf, entriesOf, field, flagOf, isData, lineOf, listOf, mapLeaves, type Data } from './data.js';
import type { Member, DbtProject } from './project.js';
import type { YamlJinja } from './yaml-jinja.js';

/** A setting whose Jinja may give another value under another target, engine, environment or var. */
export interface Switch {
  readonly key: string;
  readonly text: string;
  readonly location: Location;
}

/** Settings from one place, and what went wrong in rendering them. */
export interface Layer {
  readonly values: Data;
  readonly problems: readonly Problem[];
  /** Problems that only make a relation's name uncertain. */
  readonly nameProblems: readonly Problem[];
  readonly switches: readonly Switch[];
  /** The keys whose Jinja reads `target`. */
  readonly fromTarget: readonly string[];
}

/** The config that applies before and after a node's own `config()` calls. */
export interface Layers {
  readonly before: readonly Layer[];
  readonly after: readonly Layer[];
}

const HOOKS = new Set(['pre-hook', 'post-hook']);
const APPENDED = new Set([...HOOKS, 'tags', 'packages']);
const UPDATED = new Set(['meta', 'column_types', 'quoting', 'docs', 'contract', 'snapshot_meta_column_names']);
const NAMES = new Set(['database', 'schema', 'alias', 'identifier', 'target_database', 'target_schema']);
const SYNONYMS: Data = {
  pre_hook: 'pre-hook',
  post_hook: 'post-hook',
  project: 'database',
  catalog: 'database',
  dataset: 'schema',
  target_project: 'target_database',
  target_dataset: 'target_schema',
};

function canonical(key: string): string {
  const synonym = field(SYNONYMS, key);
  return typeof synonym === 'string' ? synonym : key;
}

const isSwitch = (text: string): boolean =>
  /\{[{%]/.test(text) &&
  (/\b(env_var|var|modules)\b/.test(text) ||
    (/\btarget\b/.test(text) && /\b(if|in|get)\b|[=!]=|\[\s*target\b/.test(text)));

/** Hooks are rendered later, as part of the node. */
export function renderLayer(entries: readonly [string, unknown][], jinja: YamlJinja, location: Location): Layer {
  const problems: Problem[] = [];
  const nameProblems: Problem[] = [];
  const switches: Switch[] = [];
  const fromTarget: string[] = [];
  const values = entries.map(([written, value]) => {
    const key = canonical(written);
    if (HOOKS.has(key) || key === 'vars' || key === 'description') return [key, mapLeaves(value)] as const;
    const text = JSON.stringify(mapLeaves(value)) ?? '';
    if (/\{[{%].*\btarget\b/.test(text)) fromTarget.push(key);
    if (isSwitch(text)) switches.push({ key, text: text + jinja.tablesIn(text), location });
    return [key, jinja.render(value, location, NAMES.has(key) ? nameProblems : problems)] as const;
  });
  return { values: Object.fromEntries(values), problems, nameProblems, switches, fromTarget };
}

/** `select` replaces the grantees of weaker levels, and `+select` adds to them. */
function mergeGrants(weaker: Data, grants: Data): Data {
  const merged = new Map(entriesOf(weaker));
  for (const [written, grantees] of entriesOf(grants)) {
    const privilege = written.replace(/^\+/, '');
    merged.set(privilege, [...(privilege === written ? [] : listOf(merged.get(privilege))), ...listOf(grantees)]);
  }
  return Object.fromEntries(merged);
}

function mergeConfig(levels: readonly Data[]): Data {
  const merged = Object.create(null) as Record<string, unknown>;
  for (const level of levels) {
    for (const written of Object.keys(level)) {
      const [key, value] = [canonical(written), level[written]];
      if (value === undefined) continue;
      if (APPENDED.has(key)) merged[key] = [...listOf(merged[key]), ...listOf(value)];
      else if (key === 'grants' && isData(value)) merged[key] = mergeGrants(dataOf(merged[key]), value);
      else merged[key] = UPDATED.has(key) && isData(value) ? { ...dataOf(merged[key]), ...value } : value;
    }
  }
  return merged;
}

export function applyLayers({ before, after }: Layers, calls: readonly Data[] = []): Data {
  return mergeConfig([...before.map(({ values }) => values), ...calls, ...after.map(({ values }) => values)]);
}

export function isEnabled(config: Data): boolean {
  return flagOf(config.enabled) ?? config.enabled !== 0;
}

/** Finds the settings of dbt_project.yml files that apply to a resource. */
export class ProjectConfig {
  private readonly layers = new Map<Data, Layer>();
  private readonly digests = new Map<Layer, string>();

  constructor(private readonly project: DbtProject) {}

  /** The root project has the last word on the nodes of its packages. */
  layersFor(member: Member, section: string, fqn: readonly string[], own: readonly Layer[]): Layers {
    const { root } = this.project;
    return {
      before: [...this.along(member, section, fqn), ...own],
      after: member === root ? [] : this.along(root, section, fqn),
    };
  }

  /** Stands for the layers that dbt_project.yml files give a resource. */
  keyFor(member: Member, section: string, fqn: readonly string[]): string {
    const { before, after } = this.layersFor(member, section, fqn, []);
    let key = String(before.length);
    for (const layer of [...before, ...after]) {
      let known = this.digests.get(layer);
      if (known === undefined) this.digests.set(layer, (known = digestOf(layer)));
      key += known;
    }
    return key;
  }

  private along(member: Member, section: string, fqn: readonly string[]): Layer[] {
    const layers: Layer[] = [];
    let level = member.settings[section] ?? (section === 'data_tests' ? member.settings.tests : undefined);
    for (let depth = 0; isData(level); depth++) {
      layers.push(this.layerAt(level, member.file));
      const part = fqn[depth];
      level = part === undefined ? undefined : field(level, part);
    }
    return layers;
  }

  private layerAt(level: Data, file: string): Layer {
    let layer = this.layers.get(level);
    if (!layer) {
      // A mapping without a plus is a folder.
      const entries = entriesOf(level)
        .filter(([key, value]) => key.startsWith('+') || !isData(value))
        .map(([key, value]): [string, unknown] => [key.replace(/^\+\s*/, ''), value]);
      layer = renderLayer(entries, this.project.jinja, { file, line: lineOf(level) });
      this.layers.set(level, layer);
    }
    return layer;
  }
}
