import type { Edit, ModelEffect } from '../impact/index.js';
import { describeEdit, editedModels, worstEdits } from './changes.js';
import { diffLines, type DiffLine } from './diff.js';
import type { Break, Finding } from './findings.js';
import type { Subject } from './subject.js';
import { code, type Text } from './text.js';

/** The worst finding, and the edit behind it. */
export interface Lead {
  readonly finding?: Finding;
  readonly edits: readonly { readonly text: Text; readonly diff: readonly DiffLine[] }[];
}

interface Cause {
  readonly model: ModelEffect;
  readonly edit: Edit;
}

export function lead(subject: Subject, breaks: readonly Break[]): Lead {
  // A project error stops everything. Among the rest, one that can be traced to an edit tells most.
  const worstBreak = breaks.find((each) => each.suspects.length === 0 || causeOf(each, subject)) ?? breaks[0];
  const causes = worstBreak === undefined ? weightiestEdits(subject) : [causeOf(worstBreak, subject) ?? []].flat();
  const edits = causes.map(({ model, edit }) => ({
    text: ['In ', code(model.name), ': ', describeEdit(model, edit, subject)],
    diff: diffLines(edit),
  }));
  return { finding: worstBreak, edits };
}

/** The worst edit; and after one to the rows, the first column that is redefined too. */
function weightiestEdits(subject: Subject): Cause[] {
  const [model] = editedModels(subject);
  if (model === undefined) return [];
  const edits = worstEdits(model);
  const [first, second] = edits;
  const showsBoth = first?.column === undefined && model.values.some((column) => column === second?.column);
  return edits.slice(0, showsBoth ? 2 : 1).map((edit) => ({ model, edit }));
}

/** The nearest edit that took the missing column away, else one on the failing line. Never a guess. */
function causeOf({ problem, suspects }: Break, subject: Subject): Cause | undefined {
  if (problem === undefined) return undefined;
  const { column, file, line } = problem;
  const onFailingLine = ({ after }: Edit) => after?.file === file && after.line === line;
  // A set visits what is added while it is being walked.
  const upstream = new Set(suspects);
  for (const id of upstream) {
    const model = subject.model(id);
    if (model === undefined) continue;
    const removesIt = column !== undefined && model.removed.includes(column);
    const newName = model.renamed.find(({ from }) => from === column)?.to;
    const removal = (edit: Edit) => removesIt && edit.column !== undefined && [column, newName].includes(edit.column);
    const edit = model.edits.find(removal) ?? model.edits.find(onFailingLine);
    if (edit !== undefined) return { model, edit };
    if (removesIt) for (const { asset } of model.via) upstream.add(asset);
  }
  return undefined;
}
