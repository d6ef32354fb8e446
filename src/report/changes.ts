import type { Edit, ModelEffect } from '../impact/index.js';
import { withoutCopies } from './copies.js';
import { outcomes, worstFirst } from './effects.js';
import type { Subject } from './subject.js';
import { code, firstFew, joined, sentence, type Link, type Text } from './text.js';

export interface ChangeRow {
  readonly name: Text;
  readonly effect: Text;
  readonly how: Text;
}

export const editedModels = ({ impact }: Subject): ModelEffect[] =>
  worstFirst(impact.models.filter((model) => model.edited));

export function changeRows(subject: Subject, except: ModelEffect | undefined): ChangeRow[] {
  return withoutCopies(editedModels(subject), subject)
    .filter(({ model }) => model !== except || subject.isInSeveralProjects(model.name))
    .map(({ model, name }) => {
      const edits = worstEdits(model).map((edit) => describeEdit(model, edit, subject));
      return {
        name,
        effect: sentence(joined(outcomes(model, subject), '; ')),
        how: edits.length > 0 ? sentence(firstFew(edits, 3, '; ')) : modelLink(model, subject),
      };
    });
}

/** Removed columns, rows, values, additions. One new CTE is several edits to rows, which must not crowd out the values. */
export function worstEdits({ edits, added, removed }: ModelEffect): Edit[] {
  const firstToRows = edits.find(({ column }) => column === undefined);
  const rank = (edit: Edit): number => {
    if (edit.column === undefined) return edit === firstToRows ? 1 : 3;
    if (removed.includes(edit.column)) return 0;
    return added.includes(edit.column) ? 4 : 2;
  };
  return edits.toSorted((a, b) => rank(a) - rank(b));
}

export function describeEdit(model: ModelEffect, edit: Edit, subject: Subject): Text {
  const { column, summary } = edit;
  const what = column === undefined ? summary : [code(column), ' ', summary];
  return [what, ' (', editLink(model, edit, subject), ')'];
}

function editLink(model: ModelEffect, { before, after }: Edit, subject: Subject): Link {
  if (after !== undefined) return subject.linkWithin(model.name, after);
  return before === undefined ? modelLink(model, subject) : subject.linkWithin(model.name, before, 'base');
}

export const modelLink = (model: ModelEffect, subject: Subject): Link =>
  subject.link(model.location, model.presence === 'deleted' ? 'base' : 'head');
