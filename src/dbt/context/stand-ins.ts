import { ANY_COLUMN, ANY_VALUE } from '../../sql/index.js';
import { placeholder } from './unset.js';

// What a template sees in place of an answer. Only letters survive `slugify` and the like, and a slice of a
// repeated syllable is still known for what it is.
export const VALUE_TOKEN = 'qjxqjxqjxqjx';
export const COLUMN_TOKEN = 'qzxqzxqzxqzx';

/** For a part of a result that may yet be followed as a subquery. */
export const resultToken = (index: number): string => placeholder(`result_${index}_`);

const TOKENS = new RegExp(
  `(${COLUMN_TOKEN})|${VALUE_TOKEN}|${placeholder('result_')}\\d+_|(?:q[jz]x)+(?:q[jz]?)?`,
  'gi',
);

export interface Replacement {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** Each token in `text`, with the mark that people and the SQL analysis see. */
export function marksIn(text: string): Replacement[] {
  return [...text.matchAll(TOKENS)].map(({ 0: token, 1: column, index }) => ({
    start: index,
    end: index + token.length,
    text: column ? ANY_COLUMN : ANY_VALUE,
  }));
}

export const withMarks = (text: string): string =>
  text.replace(TOKENS, (_, column?: string) => (column ? ANY_COLUMN : ANY_VALUE));
