import { Fragment } from 'react';
import { seen } from '../parts/words.js';
import { partsOf } from './layout.js';

export function CardName({ name }: { readonly name: string }) {
  return (
    <strong>
      {partsOf(seen(name)).map((part, index) => (
        <Fragment key={index}>
          {part}
          <wbr />
        </Fragment>
      ))}
    </strong>
  );
}
