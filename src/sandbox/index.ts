// A second, light entry to app/: the CLI starts the analysis process through it before loading anything else.
import { prepareDataDir } from '../project/data-dir.js';
import { Analyser } from './analyser.js';

export type { Analyser };
export type { Progress } from './protocol.js';

export const openAnalyser = (dataDir?: string): Analyser => new Analyser(prepareDataDir(dataDir));
