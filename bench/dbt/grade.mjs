/** Grades a report against what dbt did. README.md in this folder states the rules. */

/** Source rows are dated 2024, and an open-ended snapshot row 9999. Any time between came from the clock. */
const CLOCK = /^(202[5-9]|20[3-9]\d)-\d\d-\d\d \d\d:/;
/** A hash of the clock, under the check strategy. */
const CLOCK_HASH = 'dbt_scd_id';

function comparable(value, name, type) {
  if (value === null) return null;
  if (name === CLOCK_HASH || CLOCK.test(value)) return 'clock';
  // The order of a sum moves its last digits.
  return type === 'DOUBLE' ? Number(value).toPrecision(12) : value;
}

const typesOf = ({ columns }) => new Map(columns.map(([name, type]) => [name.toLowerCase(), type]));

function rowsOf(relation, names) {
  const types = typesOf(relation);
  const order = [...types.keys()];
  const cells = (row) => names.map((name) => comparable(row[order.indexOf(name)], name, types.get(name)));
  return relation.rows
    .map((row) => JSON.stringify(cells(row)))
    .sort()
    .join('\n');
}

/** How the columns and rows that a relation has in the control differ in the head, if they do. */
function difference(before, after) {
  if (!after) return 'is gone';
  const types = typesOf(after);
  for (const [name, type] of typesOf(before)) {
    if (!types.has(name)) return `loses ${name}`;
    if (types.get(name) !== type) return `retypes ${name}`;
  }
  const names = [...typesOf(before).keys()];
  return rowsOf(before, names) === rowsOf(after, names) ? undefined : 'has other rows or values';
}

/** What the edit really did: `effect` is `errors`, `differs`, `adds` or `same`, and `nodes` must be reported. */
export function truthOf(control, head) {
  if (head.errors.length > 0) {
    const why = head.errors.map(({ id, message }) => `${id}: ${message.replace(/\s+/g, ' ')}`);
    const existed = new Set(Object.values(control.nodes));
    return { effect: 'errors', why, nodes: head.errors.map(({ id }) => id).filter((id) => existed.has(id)) };
  }
  const changed = Object.entries(control.relations)
    .map(([name, before]) => [name, difference(before, head.relations[name])])
    .filter(([, how]) => how);
  if (changed.length > 0) {
    const nodes = changed.flatMap(([name]) => control.nodes[name] ?? []);
    return { effect: 'differs', why: changed.map((each) => each.join(' ')), nodes };
  }
  const grown = Object.keys(head.relations).filter(
    (name) => head.relations[name].columns.length > (control.relations[name]?.columns.length ?? 0),
  );
  return { effect: grown.length > 0 ? 'adds' : 'same', why: grown.map((name) => `${name} is new or wider`), nodes: [] };
}

export function grade({ effect, nodes }, { verdict, models }) {
  const green = verdict === 'no-change' || verdict === 'additive';
  const harmless = effect === 'same' || effect === 'adds';
  const listed = new Set(models.map(({ id }) => id));
  return {
    falseGreen: (green && !harmless) || (verdict === 'no-change' && effect === 'adds'),
    falseBreaking: verdict === 'breaking' && effect !== 'errors',
    leftOut: nodes.filter((id) => /^(model|seed|snapshot)\./.test(id) && !listed.has(id)),
    unknown: verdict === 'unknown',
    harmless,
    harmlessNotGreen: harmless && !green,
  };
}
