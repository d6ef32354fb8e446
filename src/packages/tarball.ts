import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { ReadEntry } from 'tar';
import { heldFile } from '../git/index.js';
import { tooManyFiles, Unavailable } from './errors.js';
import { LIMITS, MEGABYTE } from './limits.js';
import type { Files, Supply } from './source.js';

const GZIP_MAGIC = 0x1f;

const notAnArchive = () =>
  new Unavailable(`it is not a .tar.gz archive that unpacks to at most ${LIMITS.unpackedBytes / MEGABYTE} MB`);

/** The links and `wanted` files of an archive, without the one folder that holds them all. Nothing touches the disk. */
async function unpack(archive: Buffer, wanted: (file: string) => boolean): Promise<Files> {
  const bytes = await promisify(gunzip)(archive, { maxOutputLength: LIMITS.unpackedBytes }).catch(() => undefined);
  // The parser would inflate a second layer, with no cap.
  if (!bytes || bytes[0] === GZIP_MAGIC) throw notAnArchive();
  const { Parser } = await import('tar');
  const files: Files = [];
  let count = 0;
  return new Promise((resolve, reject) => {
    const parser = new Parser({ strict: true, brotli: false, zstd: false });
    const stop = (reason: Unavailable) => {
      reject(reason);
      parser.abort(reason);
    };
    parser.on('entry', (entry: ReadEntry) => {
      const parts = entry.path.split('/').filter((part) => part !== '.');
      if (entry.path.startsWith('/') || parts.includes('..'))
        return stop(new Unavailable('its archive holds a path that leaves the package'));
      if (++count > LIMITS.files) return stop(tooManyFiles());
      const file = parts.slice(1).join('/');
      if (entry.type === 'SymbolicLink') files.push([file, { kind: 'link', target: entry.linkpath ?? '' }]);
      else if (entry.type !== 'Directory' && wanted(file)) {
        if (entry.type === 'Link') return stop(new Unavailable('its archive holds a hard link'));
        const chunks: Buffer[] = [];
        entry.on('end', () => files.push([file, heldFile(Buffer.concat(chunks))]));
        entry.on('data', (chunk) => chunks.push(chunk));
      }
      entry.resume();
    });
    parser.on('error', () => reject(notAnArchive()));
    parser.on('end', () => resolve(files));
    parser.end(bytes);
  });
}

export async function downloadArchive({ network, wanted }: Supply, address: string): Promise<Files> {
  return unpack((await network.download(address)).body, wanted);
}
