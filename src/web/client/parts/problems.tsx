import type { Problem } from '../../../estate/index.js';
import { FileLink } from './git.js';
import { Words } from './words.js';

export function ProblemText({ problem }: { readonly problem: Problem }) {
  return (
    <div className="problem">
      <Words text={problem.message} /> {problem.fix && <Words text={problem.fix} />}
      <div className="small muted">
        <FileLink at={problem} />
      </div>
    </div>
  );
}
