/** An edit is `(project, random) => void`. It changes the project in place, or throws `Unsuited`. */
export class Unsuited extends Error {}

export function need(value) {
  if (!value) throw new Unsuited();
  return value;
}

export const oneOf = (random, items) => need(random.pick(items));

export const other = (random, items, current) => random.pick(items.filter((item) => item !== current));

/** Any model that passes `test`. A version's file has no properties of its own, so it is left out. */
export function anyModel({ models }, random, test = () => true) {
  const suited = Object.entries(models).filter(([name, model]) => !/_v\d$/.test(name) && test(model, name));
  const [name, model] = oneOf(random, suited);
  return { name, model };
}

export const namedColumns = (model) => Object.keys(model.columns).filter((name) => !name.startsWith('*'));

export const isPlain = ({ config }) => config.materialized !== 'incremental';

export function replace(holder, key, from, to) {
  const text = need(holder?.[key]);
  holder[key] = Array.isArray(text) ? text.map((each) => each.replace(from, to)) : text.replace(from, to);
}

/** Renames a key and keeps its place. */
export function renameKey(holder, key, from, to) {
  holder[key] = Object.fromEntries(
    Object.entries(holder[key]).map(([name, value]) => [name === from ? to : name, value]),
  );
}

/** An editor's search and replace, over the whole project or one part of it. */
export function replaceAll(part, from, to) {
  const text = (value) => value.replace(from, to);
  const walk = (value) => {
    if (typeof value === 'string') return text(value);
    if (Array.isArray(value)) return value.map(walk);
    if (typeof value !== 'object') return value;
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [text(key), walk(each)]));
  };
  Object.assign(part, walk(part));
}
