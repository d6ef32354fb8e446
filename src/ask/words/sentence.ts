/** Takes a question apart into a name, days, versions and an outline of the rest. */
import { distance } from '../../estate/index.js';
import { Sites } from '../sites.js';
import type { World } from '../world.js';
import { type NamedTime, timesIn } from './dates.js';
import { intentOf, outlineOf, symptomOf } from './intent.js';
import {
  covers,
  exactMentions,
  firstKnown,
  isCalledColumn,
  type Mention,
  qualified,
  strangePhrases,
  withNeighbours,
  wordsBetween,
} from './mentions.js';
import { type QuestionToken, tokensOf } from './tokens.js';
import { CUE_WORDS, DAY_WORDS, notionOf } from './vocabulary.js';

export interface Sentence {
  readonly name?: string;
  /** The name is only words that are in neither the vocabulary nor the estate. */
  readonly isStrange: boolean;
  /** Further names, which the answer will not be about. */
  readonly others?: readonly string[];
  readonly outline: string;
  readonly times: readonly NamedTime[];
  readonly points: readonly string[];
}

/** A lone "why" scores this much. */
const FAINT = 2;

function respelt(
  tokens: readonly QuestionToken[],
  words: readonly string[],
  isFree: (index: number) => boolean,
): QuestionToken[] {
  return tokens.map((token, index) => {
    const isDoubtful = token.kind === 'other' && token.word.length > 3 && isFree(index);
    const word = isDoubtful ? words.find((each) => distance(each, token.word) === 1) : undefined;
    return word === undefined ? token : { ...token, word, kind: 'ordinary' };
  });
}

function outlined(tokens: readonly QuestionToken[], names: readonly Mention[], times: readonly NamedTime[]): string {
  const words = tokens.map(({ word, kind }, index) => {
    if (names.some((name) => covers(name, index))) return 'NAME';
    return times.some((time) => covers(time, index)) ? 'DATE' : kind === 'point' ? 'POINT' : word;
  });
  return outlineOf(
    words
      .join(' ')
      .replace(/NAME(?:(?: column| field)?(?: (?:in|of|on|from)(?: the)?)? NAME)+/g, 'NAME')
      .replace(/DATE( DATE)+/g, 'DATE')
      .split(' '),
  );
}

const specificity = ({ isCode, targets }: Mention): number =>
  (isCode ? 4 : 0) + (targets.length > 0 ? 2 : 0) + (targets.some(({ column }) => column !== undefined) ? 1 : 0);

export async function takeApart(world: World, question: string, hasSubject: boolean): Promise<Sentence> {
  const sites = new Sites(world);
  const written = tokensOf(question);
  const exact = await exactMentions(sites, written, (words) =>
    words.some(({ kind }) => kind === 'code' || kind === 'other'),
  );
  const isUnnamed = (index: number) => !exact.some((mention) => covers(mention, index));
  const dated = respelt(written, DAY_WORDS, isUnnamed);
  const times = timesIn(
    dated.map(({ word }, index) => (isUnnamed(index) ? word : '_')),
    world.now,
    world.timezone,
  );
  const isFree = (index: number) => isUnnamed(index) && !times.some((time) => covers(time, index));
  const isFaint = (intentOf(outlined(dated, exact, times))?.score ?? 0) <= FAINT;
  const mended = respelt(dated, CUE_WORDS, isFree);
  const tokens = isFaint && (exact.length > 0 || hasSubject) ? mended : dated;

  const outlineWith = (names: readonly Mention[]) => outlined(tokens, names, times);
  const sentence = (name: string | undefined, names: readonly Mention[], isStrange = false): Sentence => {
    const points = tokens.flatMap(({ kind, text }, index) => (kind === 'point' && isFree(index) ? [text] : []));
    return { name, isStrange, outline: outlineWith(names), times, points };
  };
  const strange = strangePhrases(tokens, (index) => !isFree(index));
  // A word of the vocabulary is a name only where the question still asks something without it.
  const ordinary = async (beside: readonly Mention[]) => {
    const asked = intentOf(outlineWith(beside))?.intent;
    const found = await exactMentions(sites, tokens, (words, first) =>
      words.every(({ kind }, at) => kind === 'ordinary' && isFree(first + at)),
    );
    const isCue = ({ first, last }: Mention) => tokens.slice(first, last + 1).some(({ word }) => notionOf(word));
    // In "the cost of orders", the first word is something about the name.
    const isAspect = ({ last }: Mention) => tokens[last + 1]?.word === 'of';
    const doubt = (mention: Mention) => Number(isCue(mention)) + Number(isAspect(mention));
    return found
      .filter((mention) => {
        const left = intentOf(outlineWith([...beside, mention]));
        return (
          !isCue(mention) ||
          (left !== undefined &&
            left.score > FAINT &&
            (beside.length === 0 || left.intent === asked || (left.intent === 'root-cause' && !isAspect(mention))))
        );
      })
      .sort((a, b) => b.last - b.first - (a.last - a.first) || doubt(a) - doubt(b));
  };

  if (exact.length > 0) {
    const hasTable = exact.some(({ targets }) => targets.some(({ column }) => column === undefined));
    const isBeside = (table: Mention, { first, last }: Mention) =>
      first === table.last + 1 ||
      /^(column |field )?(in|of|from|on)( the)?$/.test(wordsBetween(tokens, last, table.first));
    const plain = hasTable ? await ordinary(exact) : [];
    for (const column of [...exact, ...plain, ...strange]) {
      for (const table of exact) {
        const name =
          exact.includes(column) || isBeside(table, column)
            ? qualified(table, column, !plain.includes(column))
            : undefined;
        if (name !== undefined) return sentence(name, [...exact, column]);
      }
    }
    for (const column of strange) {
      const table = exact.find((each) => isBeside(each, column) && isCalledColumn(each, column, tokens));
      if (table && intentOf(outlineWith(exact))?.intent !== 'runtime')
        return sentence(`${table.name}.${column.name.replace(/[\s-]+/g, '_')}`, [...exact, column]);
    }
    // In "why did revenue zigzag", the unknown word is the verb.
    const lacksVerb = /^why did/.test(outlineWith(exact)) && !symptomOf(outlineWith(exact)) && isFaint;
    const whole = exact.map((mention) =>
      withNeighbours(
        mention,
        [...exact, ...strange].filter(({ first, isCode }) => !isCode && (!lacksVerb || first < mention.first)),
        tokens,
      ),
    );
    const [best] = whole.toSorted((a, b) => specificity(b) - specificity(a));
    const others = whole.filter((each) => each !== best && each.isCode && each.name !== best?.name);
    const joined = whole.filter((each) => best && /^(and|or)$/.test(wordsBetween(tokens, best.last, each.first)));
    return { ...sentence(best?.name, whole), others: [...new Set([...others, ...joined].map(({ name }) => name))] };
  }

  const known = await firstKnown(sites, strange);
  if (known) return sentence(known.name, [known]);
  const refersBack =
    hasSubject &&
    tokens.some(({ word }, index) => /^(it|its|this|that|them|they|these|those)$/.test(word) && isFree(index));
  if (refersBack) return sentence(undefined, []);
  const [plain] = await ordinary([]);
  const [longest] = strange.toSorted((a, b) => b.name.length - a.name.length);
  const whole = plain && withNeighbours(plain, strange, tokens);
  if (whole && (whole !== plain || !longest)) return sentence(whole.name, [whole]);
  return longest ? sentence(longest.name, [longest], true) : sentence(undefined, []);
}
