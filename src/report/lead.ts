import type { Edit, ModelEffect } from '../impact/index.js';
import { describeEdit, editedModels, worstEdits } from './changes.js';
import { diffLines, type DiffLine } from './diff.js';
import type { Break, Finding } from './findings.js';
import type { Subject } from './subject.js';
import { code, type Text } from './text.js';

/** The worst finding, and the edit behind it. */
export interface Lead {
  readonly finding?: Finding;
  readonly edit?: Text;
  readonly diff?: readonly DiffLine[];
}

interface Cause {
  readonly model: ModelEffect;
  readonly edit: Edit;
}

export function lead(subject: Subject, worstBreak: Break | undefined): Lead {
  const cause = worstBreak === undefined ? worstEdit(subject) : causeOf(worstBreak, subject);
  if (cause === undefined) return { finding: worstBreak };
  return {
    finding: worstBreak,
    edit: ['In ', code(cause.model.name), ': ', describeEdit(cause.model, cause.edit, subject)],
    diff: diffLines(cause.edit),
  };
}

function worstEdit(subject: Subject): Cause | undefined {
  const [model] = editedModels(subject);
  const edit = model && worstEdits(model)[0];
  return model && edit && { model, edit };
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
