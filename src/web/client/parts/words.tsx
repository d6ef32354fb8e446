import { Fragment, type ReactNode } from 'react';
import { type Span, spans, type Text, visible } from '../../../report/text.js';
import { webAddress } from '../addresses.js';

/** Spells out the characters that would act unseen, and keeps the layout. */
export const seen = (text: string): string => text.replace(/[^\n\r\t]+/g, visible);

/** Only a web address is linked. */
export function OutsideLink({ to, children }: { readonly to: string | undefined; readonly children: ReactNode }) {
  const href = webAddress(to);
  if (href === undefined) return children;
  return (
    <a href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

function drawn(span: Span): ReactNode {
  if (typeof span === 'string')
    return seen(span)
      .split(/`([^`]+)`/)
      .map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
  if (span.kind === 'code' || webAddress(span.url) === undefined) return <code>{seen(span.value)}</code>;
  return <OutsideLink to={span.url}>{seen(span.label)}</OutsideLink>;
}

/** The server's wording, in which backticks mark names. */
export function Words({ text }: { readonly text: Text | undefined }) {
  return spans(text ?? []).map((span, index) => <Fragment key={index}>{drawn(span)}</Fragment>);
}
