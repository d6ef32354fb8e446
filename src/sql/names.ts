import type { DialectName, NamePart } from './analysis.js';
import { DIALECT } from './dialects/index.js';

/** A name as the warehouse stores it, so that two spellings of one name are equal. */
export function columnKey(name: string, dialect: DialectName, quoted = false): string {
  const { folds, quotesKeepCase } = DIALECT[dialect];
  if (quoted && quotesKeepCase) return name;
  return folds === 'upper' ? name.toUpperCase() : name.toLowerCase();
}

export const partKey = (part: NamePart, dialect: DialectName): string => columnKey(part.text, dialect, part.quoted);

/** A key as people write it: in lower case, unless it only exists in quotes. */
export function displayName(key: string, dialect: DialectName): string {
  return key === columnKey(key, dialect) ? key.toLowerCase() : key;
}

/** Splits `db."Raw Data".orders` into its parts. */
export function splitName(text: string, dialect: DialectName): NamePart[] {
  // The two usual forms, quickly.
  if (/^\w+(\.\w+)*$/.test(text)) return text.split('.').map((part) => ({ text: part, quoted: false }));
  if (/^"\w+("\."\w+)*"$/.test(text))
    return text
      .slice(1, -1)
      .split('"."')
      .map((part) => ({ text: part, quoted: true }));
  return [...text.matchAll(/"((?:[^"]|"")*)"|`([^`]*)`|[^."`]+/g)].flatMap(
    ([whole, quoted, backticked]): NamePart[] => {
      if (quoted !== undefined) return [{ text: quoted.replaceAll('""', '"'), quoted: true }];
      if (backticked === undefined) return whole.trim() ? [{ text: whole.trim(), quoted: false }] : [];
      return (DIALECT[dialect].grammar.tablePaths ? backticked.split('.') : [backticked]).map((part) => ({
        text: part,
        quoted: true,
      }));
    },
  );
}

export function relationKey(parts: readonly NamePart[], dialect: DialectName): string {
  return parts.map((part) => partKey(part, dialect)).join('.');
}
