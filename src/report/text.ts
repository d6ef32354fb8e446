/** Text with no format yet. A string is prose, and is never trusted: each output format escapes it. */
export type Text = string | Code | Link | Parts;

export interface Parts extends ReadonlyArray<Text> {
  /** What these parts abridge. */
  readonly whole?: Text;
}

export interface Code {
  readonly kind: 'code';
  readonly value: string;
}

/** A line of a file. Without an address it is shown as code. */
export interface Link {
  readonly kind: 'link';
  readonly value: string;
  /** A shorter label, for when the address carries the rest. */
  readonly label: string;
  readonly url: string | undefined;
}

export type Span = string | Code | Link;

export const code = (value: string): Code => ({ kind: 'code', value });

/** A sentence from the engine, which marks names with backticks. */
export const marked = (prose: string): (string | Code)[] =>
  prose.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? code(part) : part));

/** Undefined for anything but an http or https address. */
export function webAddress(address: string | undefined): string | undefined {
  const parsed = address !== undefined && URL.canParse(address) ? new URL(address) : undefined;
  return parsed && /^https?:$/.test(parsed.protocol) ? parsed.href : undefined;
}

export const withoutPullNumber = (subject: string): string => subject.replace(/ \(#\d+\)$/, '');

export function spans(text: Text): Span[] {
  return typeof text === 'string' || 'kind' in text ? [text] : text.flatMap(spans);
}

/** For where there is room for every name. */
export function unabridged(text: Text): Span[] {
  if (typeof text === 'string' || 'kind' in text) return [text];
  return text.whole === undefined ? text.flatMap(unabridged) : unabridged(text.whole);
}

const abridging = (whole: Text, parts: Text[]): Parts => Object.defineProperty(parts, 'whole', { value: whole });

export function joined(parts: readonly Text[], separator: string): Text {
  return parts.flatMap((part, index) => (index === 0 ? [part] : [separator, part]));
}

export const figure = (value: number): string => value.toLocaleString('en-US');

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${figure(count)} ${count === 1 ? one : many}`;
}

/** The first few parts, and how many more there are. */
export function firstFew(parts: readonly Text[], limit: number, separator = ', '): Text {
  const shown = joined(parts.slice(0, limit), separator);
  if (parts.length <= limit) return shown;
  return abridging(joined(parts, separator), [shown, ` and ${figure(parts.length - limit)} more`]);
}

export const names = (values: readonly string[], limit = 4): Text => firstFew(values.map(code), limit);

/** Spells out what would otherwise act unseen: terminal escapes, direction overrides and broken surrogates. */
export function visible(value: string): string {
  return value.replace(/[\p{Cc}\p{Cf}\p{Cs}]/gu, (char) => `\\u{${(char.codePointAt(0) ?? 0).toString(16)}}`);
}

export const oneLine = (value: string): string => visible(value.replace(/\s+/g, ' '));

/** One line with no formatting. */
export const plainText = (text: Text): string =>
  oneLine(
    spans(text)
      .map((span) => (typeof span === 'string' ? span : span.value))
      .join(''),
  );

export function clip(value: string, limit: number): string {
  const chars = [...value];
  return chars.length > limit ? `${chars.slice(0, limit - 1).join('')}…` : value;
}

/** Capitalises a first word that is plain prose. */
export const sentence = (text: Text): Text => abridging(capitalised(unabridged(text)), capitalised(spans(text)));

function capitalised([first = '', ...rest]: readonly Span[]): Text[] {
  return [typeof first === 'string' ? first.replace(/^[a-z](?=[a-z]*(?: |$))/, (c) => c.toUpperCase()) : first, rest];
}
