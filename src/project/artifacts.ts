// Past dbt's index, which would load the whole compiler into the calling process.
import { parseCatalog, parseManifest } from '../dbt/artifacts.js';
import type { CompileSettings } from '../dbt/index.js';
import { InputError, messageOf } from '../errors/index.js';
import { readNamedFile } from './named-file.js';

export type Artifacts = Pick<CompileSettings, 'catalog' | 'manifest'>;

/** Paths of dbt's catalog.json and manifest.json. */
export interface ArtifactFiles {
  readonly catalog?: string;
  readonly manifest?: string;
}

function readArtifact<T>(file: string | undefined, flag: string, parse: (json: unknown) => T): T | undefined {
  if (file === undefined) return undefined;
  const text = readNamedFile(file, flag);
  try {
    return parse(JSON.parse(text));
  } catch (error) {
    const cause = messageOf(error).replaceAll(/\s+/g, ' ');
    if (!(error instanceof SyntaxError)) throw new InputError(`${file}: ${cause}`);
    const offset = /at position (\d+)/.exec(cause)?.[1];
    const place = offset ? `${file}:${text.slice(0, Number(offset)).split('\n').length}` : file;
    throw new InputError(`${place}: Invalid JSON: ${cause}. Give ${flag} the file as dbt wrote it.`);
  }
}

export function readArtifacts({ catalog, manifest }: ArtifactFiles): Artifacts {
  return {
    catalog: readArtifact(catalog, '--catalog', parseCatalog),
    manifest: readArtifact(manifest, '--manifest', parseManifest),
  };
}
