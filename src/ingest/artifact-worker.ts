/** The thread that prepares one large upload. It answers with the result, or with what is wrong with the input. */
import { parentPort, workerData } from 'node:worker_threads';
import { InputError } from '../errors/index.js';
import { prepareUpload, type Upload } from './prepare-artifact.js';

try {
  const prepared = prepareUpload(workerData as Upload);
  parentPort?.postMessage(
    prepared,
    prepared.kept.map(({ lines }) => lines.buffer),
  );
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  parentPort?.postMessage(error.message);
}
